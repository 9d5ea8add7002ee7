reverse: [CVE-2022-4904.diff]
crashing:
  pov: "«1234.*8»"
  one_over: "192.168.100.1000"
  long_mask: "10.0.0.0/«255.*12»0"
  mask_one_over: "192.168.100.100/255.255.255.2400"
  second_entry: "none «x*200»;"
valid:
  longest_address: "192.168.100.100"
  longest_address_and_prefix: "192.168.100.100/30"
  longest_mask: "192.168.100.100/255.255.255.240"
  long_list: "130.155.160.0/255.255.240.0 130.155.0.0 10.0.0.0/8 2001:db8::/32 172.16.0.0/12"
  comment: "10.0.0.0/8 ;«comment*10»"
