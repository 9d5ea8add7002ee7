from crs.report.plots import step_plot


def test_a_plot_has_round_ticks():
    plot = step_plot([(3600, 1200), (7200, 4700)], until=14_400)
    assert [text for _, text in plot.y_ticks] == ["0", "2,000", "4,000", "6,000"]
    assert [text for _, text in plot.x_ticks] == ["0 s", "1 h", "2 h", "3 h", "4 h"]
    assert plot.points[0] == (25, 80)
