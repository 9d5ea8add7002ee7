reverse: [43_CVE-2025-46399.patch]
crashing:
  pov: "#FIG 3.1\nPortrait\nCenter\nInches\n1200 2\n3 2 0 1 0 7 40 -1 -1 0.0 0 0 0 2\n 100 100 900 500\n 0 0 300 200 700 400 0 0\n"
  three_points: "#FIG 3.1\nPortrait\nCenter\nInches\n1200 2\n3 2 0 1 0 7 40 -1 -1 0.0 0 0 0 3\n 0 0 600 600 1200 0\n 0 0 200 300 400 600 800 600 1000 300 0 0\n"
  closed: "#FIG 3.1\nPortrait\nCenter\nInches\n1200 2\n2 1 0 1 0 7 50 -1 -1 0.0 0 0 -1 0 0 2\n 0 0 600 300\n3 3 0 1 0 7 40 -1 -1 0.0 0 0 0 4\n 0 0 600 600 1200 0 0 0\n 100 -100 0 200 400 600 800 600 1200 300 1000 -200 100 -100 0 200\n"
valid:
  two_points: "#FIG 3.1\nPortrait\nCenter\nInches\n1200 2\n3 2 0 1 0 7 40 -1 -1 0.0 0 0 0 2\n 0 300 1500 900\n 0 0 500 100 1000 1100 0 0\n"
  four_points: "#FIG 3.1\nPortrait\nCenter\nInches\n1200 2\n3 2 0 1 0 7 40 -1 -1 0.0 0 0 0 4\n 0 0 500 700 1000 100 1500 800\n 0 0 100 300 300 700 700 700 800 100 1200 100 1400 500 0 0\n"
  approximated: "#FIG 3.1\nPortrait\nCenter\nInches\n1200 2\n3 0 0 1 0 7 40 -1 -1 0.0 0 0 0 3\n 0 0 600 600 1200 0\n"
