reverse: [CVE-2023-31130.diff]
crashing:
  pov: "1::2:3:4/8"
  leading_colons: "::a:b:c:d:e/40"
  no_prefix_bits: "::1:2:3:4:5:6:7/0"
  second_entry: "10.0.0.0/8 fe80::1:2:3:4/48"
valid:
  host_bits_set: "2001::1:2:3/16"
  whole_address: "::a:b:c:d:e/128"
  network: "2001:db8::/32"
  no_gap: "1:2:3:4:5:6:7:8"
  mapped: "::ffff:192.0.2.1"
