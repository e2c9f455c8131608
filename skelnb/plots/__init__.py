"""The notebooks' pictures, in one style."""

from .bodies import draw_motion, draw_pose, motion_grid, pose_strips
from .charts import bars, confusion, cost_image
from .matches import match
from .networks import image_grid
from .style import COLORS, GREY, log_axis, use_style

__all__ = [
    "COLORS",
    "GREY",
    "bars",
    "confusion",
    "cost_image",
    "draw_motion",
    "draw_pose",
    "image_grid",
    "log_axis",
    "match",
    "motion_grid",
    "pose_strips",
    "use_style",
]
