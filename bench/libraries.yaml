# Releases from Debian bookworm's source archive, by their source packages.
# `crs init` and harness generation were tuned on the first part. The second has the 12 smallest of 24
# other packages that were found to ship a harness. It was held out until commit f60f44c5.
tuning:
  cjson:
    tarball: cjson_1.7.15.orig.tar.gz
    sha256: 5308fd4bd90cef7aa060558514de6a1a4a0819974a26e6ed13973c5f624c24b2
    root: cJSON-1.7.15
  libspng:
    tarball: libspng_0.7.3.orig.tar.gz
    sha256: a50cadbe808ffda1a7fab17d145f52a23b163f34b3eb3696c7ecb5a52340fc1d
    root: libspng-0.7.3
  utf8proc:
    tarball: utf8proc_2.8.0.orig.tar.gz
    sha256: a0a60a79fe6f6d54e7d411facbfcc867a6e198608f2cd992490e46f04b1bcecc
    root: utf8proc-2.8.0
  libplist:
    tarball: libplist_2.2.0.orig.tar.bz2
    sha256: bd700c1a7862fe732e9292ef65e21bd25e05d09f542ff0b1c49aace0d1bd495e
    root: libplist-2.2.0
  lz4:
    tarball: lz4_1.9.4.orig.tar.gz
    sha256: 0b0e3aa07c8c063ddf40b082bdf7e37a1562bda40a0ff5272957f3e987e0e54b
    root: lz4-1.9.4
  cmark:
    tarball: cmark_0.30.2.orig.tar.gz
    sha256: 6c7d2bcaea1433d977d8fed0b55b71c9d045a7cdf616e3cd2dce9007da753db3
    root: cmark-0.30.2
  jansson:
    tarball: jansson_2.14.orig.tar.gz
    sha256: c739578bf6b764aa0752db9a2fdadcfe921c78f1228c7ec0bb47fa804c55d17b
    root: jansson-2.14
  expat:
    tarball: expat_2.5.0.orig.tar.gz
    sha256: ab00ee05c7067fd10a35c5d2a4922ebba746ddd50ff83b79c828da17bbdf1757
    root: libexpat-R_2_5_0
  libjsoncpp:
    tarball: libjsoncpp_1.9.5.orig.tar.gz
    sha256: f409856e5920c18d0c2fb85276e24ee607d2a09b5e7d5f0a371368903c275da2
    root: jsoncpp-1.9.5
  libyaml:
    tarball: libyaml_0.2.5.orig.tar.gz
    sha256: fa240dbf262be053f3898006d502d514936c818e422afdcf33921c63bed9bf2e
    root: libyaml-0.2.5
  tinyxml2:
    tarball: tinyxml2_9.0.0+dfsg.orig.tar.xz
    sha256: 96510f47a5db537f70dff3e83dd71fd2180cbba4aa76c589a549467e7f34bc9b
    root: tinyxml2-9.0.0
  pugixml:
    tarball: pugixml_1.13.orig.tar.gz
    sha256: 5c5ad5d7caeb791420408042a7d88c2c6180781bf218feca259fd9d840a888e1
    root: pugixml-1.13
  libpsl:
    tarball: libpsl_0.21.2.orig.tar.xz
    sha256: 11e34380f2c81d6e72c710464aae3b680df4ddcc1007826c630fb03c7ca6aa54
    root: libpsl-0.21.2
  libtasn1-6:
    tarball: libtasn1-6_4.19.0.orig.tar.gz
    sha256: 1613f0ac1cf484d6ec0ce3b8c06d56263cc7242f1c23b30d82d23de345a63f7a
    root: libtasn1-4.19.0
  md4c:
    tarball: md4c_0.4.8.orig.tar.gz
    sha256: 4a457df853425b6bb6e3457aa1d1a13bccec587a04c38c622b1013a0da41439f
    root: md4c-release-0.4.8
  libonig:
    tarball: libonig_6.9.8.orig.tar.gz
    sha256: 26372720bab6733c869a9eb69377f73971138dc5e3eff4a81f5ba8aea5435fb2
    root: oniguruma-6.9.8
  snappy:
    tarball: snappy_1.1.9.orig.tar.gz
    sha256: 75c1fbb3d618dd3a0483bff0e26d0a92b495bbe5059c8b4f1c962b478b6e06e7
    root: snappy-1.1.9
  c-blosc:
    tarball: c-blosc_1.21.3+ds.orig.tar.xz
    sha256: 36a5ca0904135be7b6da02cc93adda2e34fec98286b28172e166f8cad79c8fab
    root: c-blosc-1.21.3
  libidn2:
    tarball: libidn2_2.3.3.orig.tar.gz
    sha256: f3ac987522c00d33d44b323cae424e2cffcb4c63c6aa6cd1376edacbf1c36eb0
    root: libidn2-2.3.3
  json-c:
    tarball: json-c_0.16.orig.tar.gz
    sha256: 3ecaeedffd99a60b1262819f9e60d7d983844073abc74e495cb822b251904185
    root: json-c-json-c-0.16-20220414
  woff2:
    tarball: woff2_1.0.2.orig.tar.gz
    sha256: add272bb09e6384a4833ffca4896350fdb16e0ca22df68c0384773c67a175594
    root: woff2-1.0.2
  libass:
    tarball: libass_0.17.1.orig.tar.gz
    sha256: d653be97198a0543c69111122173c41a99e0b91426f9e17f06a858982c2fb03d
    root: libass-0.17.1
  # It ships no harness, so it has no coverage to be compared with.
  hiredis:
    tarball: hiredis_0.14.1.orig.tar.gz
    sha256: 2663b2aed9fd430507e30fc5e63274ee40cdd1a296026e22eafd7d99b01c8913
    root: hiredis-0.14.1
held-out:
  qoi:
    tarball: qoi_0+git20220615+ds.orig.tar.xz
    sha256: 7f6b74ffcfdc649a3ef0ae9b52f80b5cfd8c8dcea9fd6d9e5a01cabb6b6f64ca
    root: qoi-0+git20220615+ds
  libebur128:
    tarball: libebur128_1.2.6.orig.tar.gz
    sha256: baa7fc293a3d4651e244d8022ad03ab797ca3c2ad8442c43199afe8059faa613
    root: libebur128-1.2.6
  tinygltf:
    tarball: tinygltf_2.7.0+dfsg.orig.tar.xz
    sha256: d55bdecdc258be72041da3d7f5c8fd9faa0a93ad6cb42ff6893c82be713626d2
    root: tinygltf-2.7.0
  nanopb:
    tarball: nanopb_0.4.7.orig.tar.gz
    sha256: e1d89b166367a3c42d42311bdc2ed57ff78f86aede9a66828516e45490d48c81
    root: nanopb-0.4.7
  libzip:
    tarball: libzip_1.7.3.orig.tar.xz
    sha256: a60473ffdb7b4260c08bfa19c2ccea0438edac11193c3afbbb1f17fbcf6c6132
    root: libzip-1.7.3
  meshoptimizer:
    tarball: meshoptimizer_0.18+dfsg.orig.tar.xz
    sha256: 881ea2cc687f1fef5ce70484e0ca6504e13856dd856677749f3763bc685956d3
    root: meshoptimizer-0.18
  fmtlib:
    tarball: fmtlib_9.1.0+ds1.orig.tar.gz
    sha256: 84ce1c2d0be3a9863935137969dcec6970125caac032f82474640bfc81463583
    root: fmtlib-9.1.0+ds1
  graphite2:
    tarball: graphite2_1.3.14.orig.tar.gz
    sha256: 7a3b342c5681921ce2e0c2496509d30b5b078399d5a7bd2358f95166d57d91df
    root: graphite-1.3.14
  re2:
    tarball: re2_20220601+dfsg.orig.tar.xz
    sha256: 3bc61251da3b0b97be40a8a127818c517c62516e4eda11fc901d29496663df54
    root: re2-2022-06-01
  libsrtp2:
    tarball: libsrtp2_2.5.0.orig.tar.gz
    sha256: 8a43ef8e9ae2b665292591af62aa1a4ae41e468b6d98d8258f91478735da4e09
    root: libsrtp-2.5.0
  civetweb:
    tarball: civetweb_1.15+dfsg.orig.tar.xz
    sha256: ec372e9737bc820118bbb735f46a07d41f795814ca0f38bc6e67048e7a460f33
    root: civetweb-1.15
  libssh2:
    tarball: libssh2_1.10.0.orig.tar.gz
    sha256: 2d64e90f3ded394b91d3a2e774ca203a4179f69aebee03003e5a6fa621e41d51
    root: libssh2-1.10.0
