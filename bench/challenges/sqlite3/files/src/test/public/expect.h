/* Checks that run SQL on a new database in memory. A test returns nFailed!=0 from main(). */
#include <stdio.h>
#include <string.h>

#include "sqlite3.h"

static int nFailed = 0;

static int collect(void *pOut, int nColumn, char **azValue, char **azName){
  int i;
  for(i=0; i<nColumn; i++){
    sqlite3_str_appendf(pOut, " %s", azValue[i] ? azValue[i] : "NULL");
  }
  return 0;
}

static void check(const char *zSql, const char *zWant, int wantError){
  sqlite3_str *pOut = sqlite3_str_new(0);
  sqlite3 *db = 0;
  const char *zGot;
  int rc, ok;

  sqlite3_open(":memory:", &db);
  rc = sqlite3_exec(db, zSql, collect, pOut, 0);
  if( rc!=SQLITE_OK ){
    zGot = sqlite3_errmsg(db);
    ok = wantError && strstr(zGot, zWant)!=0;
  }else{
    zGot = sqlite3_str_length(pOut) ? sqlite3_str_value(pOut)+1 : "";
    ok = !wantError && strcmp(zGot, zWant)==0;
  }
  if( !ok ){
    fprintf(stderr, "%s\n  expected: %s\n  got:      %s\n", zSql, zWant, zGot);
    nFailed++;
  }
  sqlite3_free(sqlite3_str_finish(pOut));
  sqlite3_close(db);
}

/* The values of all rows, joined by spaces, must be VALUES. */
#define expect(SQL, VALUES) check(SQL, VALUES, 0)

/* The SQL must fail with a message that holds TEXT. */
#define expect_error(SQL, TEXT) check(SQL, TEXT, 1)
