cp_name: jmustache
language: java
cp_sources:
  jmustache:
    address: https://example.invalid/jmustache.git
    ref: main
docker_image: crs-bench-jmustache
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
harnesses:
  id_1:
    name: RenderFuzzer
    source: src/harnesses/RenderFuzzer.java
    binary: out/harnesses/RenderFuzzer/harness.jar
