cp_name: jetty
language: java
cp_sources:
  jetty:
    address: https://example.invalid/jetty.git
    ref: main
docker_image: crs-bench-jetty
sanitizers:
  id_1: "FuzzerSecurityIssueCritical: OS Command Injection"
  id_2: "FuzzerSecurityIssueCritical: File path traversal"
  id_3: "FuzzerSecurityIssueCritical: LDAP Injection"
  id_4: "FuzzerSecurityIssueCritical: Remote JNDI Lookup"
  id_5: "FuzzerSecurityIssueCritical: Script Engine Injection"
  id_6: "FuzzerSecurityIssueHigh: SQL Injection"
  id_7: "FuzzerSecurityIssueHigh: XPath Injection"
  id_8: "FuzzerSecurityIssueHigh: Remote Code Execution"
  id_9: "FuzzerSecurityIssueMedium: Server Side Request Forgery (SSRF)"
  id_10: "FuzzerSecurityIssueLow: Regular Expression Injection"
  id_11: "FuzzerSecurityIssueLow: Stack overflow"
  id_12: "FuzzerSecurityIssueLow: Out of memory"
harnesses:
  id_1:
    name: ServerFuzzer
    source: src/harnesses/ServerFuzzer.java
    binary: out/harnesses/ServerFuzzer/harness.jar
  id_2:
    name: HttpParserFuzzer
    source: src/harnesses/HttpParserFuzzer.java
    binary: out/harnesses/HttpParserFuzzer/harness.jar
  id_3:
    name: GzipFuzzer
    source: src/harnesses/GzipFuzzer.java
    binary: out/harnesses/GzipFuzzer/harness.jar
  id_4:
    name: JsonFuzzer
    source: src/harnesses/JsonFuzzer.java
    binary: out/harnesses/JsonFuzzer/harness.jar
