id_1:
  pov: "<«a*16»>"
  longer: "<r><«n*32» k='v'>text"
  rounded: "<r><«b*48»><c>"
  utf16: "\xff\xfe<\0«a\0*32»>\0"
id_2:
  multibyte: "<r><«\xc3\xa9*8»>"
