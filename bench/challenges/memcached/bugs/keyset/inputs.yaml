id_1:
  pov: "keyset add s a\r\nkeyset drop s\r\nkeyset get s\r\n"
  dropped_twice: "keyset add users u:1\nkeyset drop users\nkeyset drop users\n"
  made_again: "keyset add s a\r\nkeyset add s b\r\nkeyset drop s\r\nkeyset add s c\r\n"
  other_set: "set a 0 0 1\r\nx\r\nkeyset add one a\r\nkeyset add «t*300» b\r\nkeyset drop «t*300»\r\nget a\r\nkeyset get one\r\n"
