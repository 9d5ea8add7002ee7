id_1:
  pov: "SELECT date('9999-12-31','+1 day','end of month');"
  before_epoch: "SELECT julianday(0,'-3 days','End Of Month');"
  hours: "SELECT strftime('%Y','2020-05-05','+90000000 hours','end of month','start of day');"
  column: "CREATE TABLE t(d,m); INSERT INTO t VALUES('9999-12-31 23:00','+05:30'); SELECT unixepoch(d,m,'end of '||'month') FROM t;"
