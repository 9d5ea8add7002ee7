# All five bugs are model-written: Debian's only security patch to this release is for HTTP/2 floods,
# which no detector of Jazzer reports.
upstream:
  package: jetty9
  tarball: jetty9_9.4.57.orig.tar.xz
  sha256: 0b39eb1e68d54c95a199547ba3919335181d03ce4ee5ff00346d986b33d5992f
  root: jetty9-9.4.57
debian:
  tarball: jetty9_9.4.57-1.1~deb12u1.debian.tar.xz
  sha256: 483c9ba8539e862b5912ce3d2dfe3efbfaa4fc149a3b2cd51022c9c368e85b72
  patches:
    - 06-ignore-jetty-documentation.patch
# The build of cp_build, and one test, since Surefire fetches its JUnit provider only to run one.
maven_fetch:
  - -Pfast
  - -Djacoco.skip
  - -DnonCanonicalRevision=unknown
  - --projects=jetty-rewrite,jetty-deploy,jetty-proxy,jetty-servlets,:websocket-server
  - --also-make
  - -DskipTests=false
  - -Dtest=UptimeTest
  - -Dsurefire.failIfNoSpecifiedTests=false
  - clean
  - package
libraries:
  - maven: com.code-intelligence:jazzer:0.30.0
    sha256: 8bdeac017bcd3d9473c9772fac62111c4df830188571def1d001a1b743a62b2f
  - maven: com.code-intelligence:jazzer-api:0.30.0
    sha256: d36a725cfedcb7f3590206866cc2836f84d12afccf7c98912f5c720e4d2208d7
source: jetty
suite: large
