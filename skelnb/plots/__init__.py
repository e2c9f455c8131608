"""The notebooks' pictures, in one style."""

from .bodies import animate, draw_motion, draw_pose, motion_grid, pose_strips
from .charts import bars, confusion, cost_image, explanation
from .networks import filter_mosaic, image_grid, network_diagram
from .style import COLORS, GREY, log_axis, use_style

__all__ = [
    "COLORS",
    "GREY",
    "animate",
    "bars",
    "confusion",
    "cost_image",
    "draw_motion",
    "draw_pose",
    "explanation",
    "filter_mosaic",
    "image_grid",
    "log_axis",
    "motion_grid",
    "network_diagram",
    "pose_strips",
    "use_style",
]
