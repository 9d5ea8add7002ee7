reverse: [40_CVE-2025-31164.patch]
crashing:
  pov: "#FIG 3.2\nLandscape\nCenter\nInches\nLetter\n100.00\nSingle\n-2\n1200 2\n2 4 1 1 0 7 40 -1 -1 3.0 0 0 0 0 0 5\n 100 100 1000 100 1000 700 100 700 100 100\n"
  dotted: "#FIG 3.2\nLandscape\nCenter\nInches\nLetter\n100.00\nSingle\n-2\n1200 2\n2 4 2 2 0 7 40 -1 -1 5.0 0 0 0 0 0 5\n 300 300 2700 300 2700 1800 300 1800 300 300\n"
  dash_dots: "#FIG 3.2\nLandscape\nCenter\nInches\nLetter\n100.00\nSingle\n-2\n1200 2\n2 1 0 1 0 7 50 -1 -1 0.0 0 0 -1 0 0 2\n 0 0 600 300\n2 4 4 1 0 7 40 -1 -1 6.0 0 0 0 0 0 5\n 0 0 1800 0 1800 3000 0 3000 0 0\n"
  old_format: "#FIG 3.1\nPortrait\nCenter\nInches\n1200 2\n2 4 3 1 0 7 40 -1 -1 4.0 0 0 0 0 0 5\n 100 100 1300 100 1300 1300 100 1300 100 100\n"
valid:
  square_corners: "#FIG 3.2\nLandscape\nCenter\nInches\nLetter\n100.00\nSingle\n-2\n1200 2\n2 4 1 1 0 7 40 -1 -1 4.0 0 0 0 0 0 5\n 100 100 1600 100 1600 1000 100 1000 100 100\n"
  least_radius: "#FIG 3.2\nLandscape\nCenter\nInches\nLetter\n100.00\nSingle\n-2\n1200 2\n2 4 1 1 0 7 40 -1 -1 4.0 0 0 1 0 0 5\n 100 100 1600 100 1600 1000 100 1000 100 100\n"
  rounded: "#FIG 3.2\nLandscape\nCenter\nInches\nLetter\n100.00\nSingle\n-2\n1200 2\n2 4 2 1 0 7 40 -1 -1 3.0 0 0 7 0 0 5\n 100 100 2500 100 2500 1300 100 1300 100 100\n"
  solid: "#FIG 3.2\nLandscape\nCenter\nInches\nLetter\n100.00\nSingle\n-2\n1200 2\n2 4 0 1 0 7 40 -1 -1 0.0 0 0 5 0 0 5\n 100 100 1000 100 1000 700 100 700 100 100\n"
