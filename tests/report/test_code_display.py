from crs.report.code_display import diff_rows, highlight


def test_removed_lines_that_look_like_headers_stay_lines():
    diff = "--- a/x\n+++ b/x\n@@ -7,2 +7 @@\n--- a\n-b\n+++ c\n--- a/y\n+++ /dev/null\n"
    assert [(row.kind, row.text, row.old, row.new) for row in diff_rows(diff)] == [
        ("file", "x", "", ""),
        ("hunk", "@@ -7,2 +7 @@", "", ""),
        ("del", "--- a", 7, ""),
        ("del", "-b", 8, ""),
        ("add", "+++ c", "", 7),
        ("file", "y", "", ""),
    ]


def test_highlighting_keeps_every_line_of_an_excerpt():
    lines = (" * if so */", "", '\treturn "x"; /* open', "")
    for path in ("a.c", "A.java", "a.S"):
        rows = highlight(path, lines)
        assert tuple("".join(text for _, text in row) for row in rows) == lines
    assert highlight("a.c", lines)[0] == [("c", " * if so */")]
