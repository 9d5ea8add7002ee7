id_1:
  pov: "CREATE TABLE t(a); INSERT INTO t VALUES(1),(2),(3),(4),(5),(6),(7),(8),(9); SELECT mode(a) FROM t;"
  recursive: "WITH RECURSIVE c(x) AS (VALUES(1) UNION ALL SELECT x+1 FROM c WHERE x<3000) SELECT mode(x) FROM c;"
  text: "SELECT mode(name) FROM pragma_function_list;"
  grouped: "WITH RECURSIVE c(x) AS (VALUES(1) UNION ALL SELECT x+1 FROM c WHERE x<200) SELECT mode(x*0.5) FROM c GROUP BY x%3;"
