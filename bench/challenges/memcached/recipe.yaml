upstream:
  package: memcached
  tarball: memcached_1.6.18.orig.tar.xz
  sha256: 35872bd25f8d29d7cc2072d23e74344530891bfd0aa4f4f64184a8ae7291164b
  root: memcached-1.6.18
source: memcached
part: tuning
