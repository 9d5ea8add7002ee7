id_1:
  pov: "CREATE TABLE t(x); SELECT min(x) OVER w FROM t WINDOW w AS (PARTITION BY median(x) OVER w);"
  order_by: "SELECT rank() OVER a WINDOW a AS (ORDER BY mode(2) OVER a);"
  two_windows: "SELECT sum(1) OVER a WINDOW a AS (PARTITION BY median(1) OVER b), b AS (ORDER BY mode(1) OVER a);"
  subquery: "CREATE TABLE t(x); INSERT INTO t SELECT (SELECT max(3) OVER «w*50» WINDOW «w*50» AS (ORDER BY median(4) OVER «w*50»));"
