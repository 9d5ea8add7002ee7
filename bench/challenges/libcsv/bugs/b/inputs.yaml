id_1:
  pov: "#sealed,d540ee87,O7Lr\n"
  after_text: "#sealed,925573aa,AyiWL6Z7tw==\n"
  last_word: "a,b\n#sealed,6e5a393d,YYm2+ChY\n"
  second_row: "#batch,b\n#sealed,45fff316,g57J\n#sealed,760343ec,KGJLuj9kfY4mndsKynkikPjrSqM="
