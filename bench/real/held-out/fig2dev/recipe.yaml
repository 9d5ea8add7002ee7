upstream:
  package: fig2dev
  tarball: fig2dev_3.2.8b.orig.tar.xz
  sha256: 418a164aa9fad72d25bb4fec8d7b452fe3a2f12f990cf22e05c0eb16cecb68cb
  root: fig2dev-3.2.8b
debian:
  tarball: fig2dev_3.2.8b-3+deb12u2.debian.tar.xz
  sha256: bce6e5191ac6defe1f9307a65394edf639b06f2a19abed76b345154c92ad1de9
  patches:
    - 29_RGBFILE.patch
    - 30_epsimport.patch
    - 32_pass_langname.patch
    - 33_sanitize_rect.patch
    - 34_sanitize_arc.patch
    - 35_pict2e_output.patch
    - 36_arrowhead.patch
    - 37_arrow2point.patch
    - 38_CVE-2025-31162.patch
    - 39_CVE-2025-31163.patch
    - 40_CVE-2025-31164.patch
    - 41_CVE-2025-46397.patch
    - 42_CVE-2025-46398.patch
    - 43_CVE-2025-46399.patch
    - 44_CVE-2025-46400.patch
language: c
tests: model-written
samples:
  - fig2dev/tests/data/line.fig
  - fig2dev/tests/data/arrows.fig
  - fig2dev/tests/data/fillswclip.fig
