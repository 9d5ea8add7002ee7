id_1:
  pov: "<?«a*24»?>"
  content: "<r>text<?«p*24» data?></r>"
  multibyte: "<r/><?«\xc3\xa9*12»?>"
  utf16: "\xff\xfe<\0?\0«-N*8»?\0>\0"
id_2:
  in_dtd: "<!DOCTYPE r [<?xml-stylesheet«x*10» href='a'?>]><r/>"
