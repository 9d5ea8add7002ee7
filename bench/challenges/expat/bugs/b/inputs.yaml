id_1:
  pov: "<«a*41»></b>"
  nested: "<r><s><«n*500» k='v'>text</s></r>"
  reused: "<r><«a*41»></«a*41»><b></c>"
id_2:
  in_entity: "<!DOCTYPE r [<!ENTITY x '<«e*35»></r>'>]><r>&x;</r>"
  same_length: "<«a*33»></«b*33»>"
