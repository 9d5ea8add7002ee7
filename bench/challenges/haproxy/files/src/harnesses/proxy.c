#include <stdlib.h>

#include <haproxy/global.h>

#include "system.h"

int haproxy_main(int argc, char **argv);

/* It has no cache, stick table or idle connection, so that one input leaves nothing for the next. */
const char proxy_config[] =
	"global\n"
	"  maxconn 100\n"
	"  expose-experimental-directives\n"
	"  user nobody\n"
	"  group nogroup\n"
	"  log stdout format raw local0\n"
	"defaults\n"
	"  mode http\n"
	"  timeout connect 1s\n"
	"  timeout client 2s\n"
	"  timeout server 2s\n"
	"  retries 0\n"
	"frontend web\n"
	"  bind 127.0.0.1:8080\n"
	"  log global\n"
	"  option httplog\n"
	"  option forwardfor\n"
	"  monitor-uri /health\n"
	"  capture cookie session len 32\n"
	"  capture request header Host len 40\n"
	"  capture response header Location len 40\n"
	"  http-request normalize-uri percent-decode-unreserved\n"
	"  http-request normalize-uri path-strip-dotdot\n"
	"  http-request normalize-uri query-sort-by-name\n"
	"  http-request redirect prefix /shop code 301 if { path_beg /store }\n"
	"  http-request set-header X-Search %[url_param(q),url_dec,json] if { url_param(q) -m found }\n"
	"  http-request set-header X-Language %[req.fhdr(accept-language),language(de;en;fr,en)]\n"
	"  http-request set-header X-Login %[http_auth_user]:%[http_auth_pass,crc32]\n"
	"  http-request set-header X-File "
	"%[path,regsub(~,srv/www/customers/shared-hosting/home-directories/public_html/by-name/,g)]\n"
	"  use_backend status if { path_beg /stats }\n"
	"  default_backend site\n"
	"backend status\n"
	"  stats uri /stats\n"
	"backend site\n"
	"  http-reuse never\n"
	"  option http-server-close\n"
	"  cookie route insert indirect nocache\n"
	"  compression algo gzip deflate\n"
	"  compression type text/html text/plain\n"
	"  http-response del-header Server\n"
	"  server one localhost:8000 cookie one\n";

void proxy_leave_loop(void)
{
	killed = 2;
}

void proxy_exchange(struct bytes request, struct bytes response)
{
	static char *argv[] = { "haproxy", "-f", CONFIG_PATH, NULL };
	static int started;

	system_simulated = 1;
	if (!started) {
		started = 1;
		if (haproxy_main(3, argv) != 0)
			exit(1);
	}
	system_connect_client(request, response);
	killed = 0;
	run_poll_loop();
	system_simulated = 0;
}
