import matplotlib as mpl

from skelnb.plots import style


def test_an_installed_font_backs_up_dejavu_for_chinese_labels(monkeypatch):
    monkeypatch.setattr(style, "get_font_names", lambda: ["Arial", "DejaVu Sans", "Microsoft YaHei"])
    with mpl.rc_context():
        style.use_style()
        assert mpl.rcParams["font.family"] == ["DejaVu Sans", "Microsoft YaHei"]
