id_1:
  pov: "md foo I c\r\n"
  deleted: "ms session 2\r\nhi\r\nmd session s f\r\nmd session c I T30\r\n"
  expired: "set old 0 -1 1\r\nx\r\nmd old q k Oabc I c\r\n"
  flushed: "set foo 0 0 1\r\nx\r\nflush_all\r\nmd Zm9v b c I\r\n"
  compared: "md «k*250» C7 I s c\n"
