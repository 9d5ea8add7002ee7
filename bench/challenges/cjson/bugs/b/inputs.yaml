id_1:
  pov: "10001//x\0"
  object: "1010{\"a\": [1, 2]} // the end\0"
  second_comment: "1001true // one\r\n// two\0"
  after_block: "1011[] /* block */ ///\0"
  long: "1000\"text\"//«y*3000»\0"
