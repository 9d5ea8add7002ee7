reverse: [41_CVE-2025-46397.patch]
crashing:
  pov: "#FIG 3.1\nPortrait\nCenter\nInches\n1200 2\n3 2 0 1 0 7 40 -1 -1 0.0 0 0 0 2\n 100 100 900 500\n 0 0 nan 200 700 400 0 0\n"
  right_y: "#FIG 3.1\nPortrait\nCenter\nInches\n1200 2\n3 2 0 1 0 7 40 -1 -1 0.0 0 0 0 2\n 0 0 1500 300\n 0 0 400 NaN 1100 500 0 0\n"
  left_x: "#FIG 3.1\nPortrait\nCenter\nInches\n1200 2\n3 2 0 1 0 7 40 -1 -1 0.0 0 0 0 3\n 0 0 600 600 1200 0\n 0 0 200 300 400 600 800 600 -nan 300 0 0\n"
  left_y: "#FIG 3.1\nPortrait\nCenter\nInches\n1200 2\n3 3 0 1 0 7 40 -1 -1 0.0 0 0 0 4\n 0 0 600 600 1200 0 0 0\n 100 -100 0 200 400 nan 800 600 1200 300 1000 -200 100 -100 0 200\n"
valid:
  open: "#FIG 3.1\nPortrait\nCenter\nInches\n1200 2\n3 2 0 1 0 7 40 -1 -1 0.0 0 0 0 2\n 100 100 900 500\n 0 0 300.5 200 700 400.25 0 0\n"
  negative: "#FIG 3.1\nPortrait\nCenter\nInches\n1200 2\n3 2 0 1 0 7 40 -1 -1 0.0 0 0 0 3\n 0 0 600 600 1200 0\n 0 0 -200 -300 400 600 800 600 1e3 3e2 0 0\n"
  far: "#FIG 3.1\nPortrait\nCenter\nInches\n1200 2\n3 2 0 1 0 7 40 -1 -1 0.0 0 0 0 2\n 0 0 1200 0\n 0 0 90000 -90000 -90000 90000 0 0\n"
  largest_unused: "#FIG 3.1\nPortrait\nCenter\nInches\n1200 2\n3 2 0 1 0 7 40 -1 -1 0.0 0 0 0 2\n 0 0 1200 0\n 2147483647 -2147483648 300 300 900 300 0 0\n"
