id_1:
  pov: "#batch,b\na\n#mark,10to9ic\n#flush,11nj3rx\n#rewind,1gnakth\n"
  more_rows: "#batch,orders\na,1\nb,2\n#mark,7kfuvj\nc,3\n#flush,14wsam9\nd,4\n#rewind,151lq79\n"
  two_flushes: "#batch,x1\np\n#flush,1wpmptu\nq\n#mark,1q94itp\nr\n#rewind,7k9hu2\n#flush,5l84ld\ns\n#flush,80mo4a\n#rewind,1rmz270\n"
  second_batch: "#batch,one\na\n#commit,iohlj2\n#batch,two\na\n#mark,aohuo8\nb\n#mark,16i8mn7\n#flush,1rclk2e\nc\nd\n#rewind,r8d04v\n#commit,1e0ifvg\n"
