/* lighttpd's connection state machine, with memory in place of the socket.
 * It serves a small fixed site, and echoes request bodies as a backend might. */
#include "first.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base.h"
#include "burl.h"
#include "configfile.h"
#include "connections.h"
#include "fdevent_impl.h"
#include "fdlog.h"
#include "h2.h"
#include "http_etag.h"
#include "log.h"
#include "plugin.h"
#include "plugins.h"
#include "reqpool.h"
#include "response.h"
#include "stat_cache.h"

#include "embedded_server.h"

#define MODIFIED 1700000000 /* Tue, 14 Nov 2023 22:13:20 GMT */
#define MAX_FDS 4096

static server srv;
static request_config defaults;
static buffer docroot, reply;
static const char *input;
static size_t input_left;
static int devnull;

/* The file appears whole, since several processes may start at once. */
static void publish(const char *name, const char *text, int repeats)
{
    const struct timespec times[2] = { { MODIFIED, 0 }, { MODIFIED, 0 } };
    char path[PATH_MAX], draft[PATH_MAX];
    snprintf(path, sizeof(path), "%s/%s", docroot.ptr, name);
    if (0 == access(path, R_OK)) return;
    snprintf(draft, sizeof(draft), "%s/draft-XXXXXX", docroot.ptr);
    const int fd = mkstemp(draft);
    force_assert(fd >= 0);
    while (repeats--) force_assert(write(fd, text, strlen(text)) > 0);
    force_assert(0 == futimens(fd, times) && 0 == close(fd) && 0 == rename(draft, path));
}

static void publish_site(void)
{
    const char *tmp = getenv("TMPDIR");
    char docs[PATH_MAX];
    buffer_copy_string(&docroot, tmp && *tmp ? tmp : "/tmp");
    buffer_append_string(&docroot, "/lighttpd-embedded-site-");
    buffer_append_int(&docroot, getuid());
    snprintf(docs, sizeof(docs), "%s/docs", docroot.ptr);
    mkdir(docroot.ptr, 0700);
    mkdir(docs, 0700);
    publish("index.html", "<html>\n<head>\n<title>Home</title>\n</head>\n"
                          "<body>\n<p>Welcome</p>\n</body>\n</html>\n", 1);
    publish("index.de.html", "<p>Willkommen</p>\n", 1);
    publish("index.pt-br.html", "<p>Bem-vindo</p>\n", 1);
    publish("index.lite.html", "<p>Hi</p>\n", 1);
    publish("index.txt", "0123456789abcdefghijklmnopqrstu\n", 64);
    publish("data", "no known type\n", 1);
    publish("empty.txt", "", 0);
    publish("docs/index.html", "<p>Manual</p>\n", 1);
}

static void *mod_echo_init(void)
{
    return ck_calloc(1, sizeof(plugin_data_base));
}

static handler_t mod_echo_claim(request_st *r, void *data)
{
    if (r->reqbody_length) r->handler_module = ((plugin_data_base *)data)->self;
    return HANDLER_GO_ON;
}

static handler_t mod_echo_respond(request_st *r, void *data)
{
    UNUSED(data);
    const handler_t rc = r->con->reqbody_read(r);
    if (HANDLER_GO_ON != rc) return rc;
    chunkqueue_append_chunkqueue(&r->write_queue, &r->reqbody_queue);
    r->http_status = 200;
    r->resp_body_finished = 1;
    return HANDLER_FINISHED;
}

int mod_echo_plugin_init(plugin *p)
{
    p->version = LIGHTTPD_VERSION_ID;
    p->name = "echo";
    p->init = mod_echo_init;
    p->handle_physical = mod_echo_claim;
    p->handle_subrequest = mod_echo_respond;
    return 0;
}

static int read_input(connection *con, chunkqueue *cq, off_t max_bytes)
{
    UNUSED(con);
    if (0 == input_left) return -2; /* the client has hung up */
    chunk * const last = cq->last;
    size_t len = 0;
    char * const mem = chunkqueue_get_memory(cq, &len);
    if (len > input_left) len = input_left;
    if (len > (size_t)max_bytes) len = (size_t)max_bytes;
    memcpy(mem, input, len);
    chunkqueue_use_memory(cq, last, len);
    input += len;
    input_left -= len;
    return 0;
}

static int write_reply(connection *con, chunkqueue *cq, off_t max_bytes)
{
    const off_t len = chunkqueue_length(cq) < max_bytes ? chunkqueue_length(cq) : max_bytes;
    return chunkqueue_read_data(cq, buffer_extend(&reply, len), len, con->srv->errh);
}

static int ignore_events(fdevents *ev, fdnode *fdn, int events)
{
    UNUSED(ev);
    UNUSED(fdn);
    UNUSED(events);
    return 0;
}

static void configure(void)
{
    static const buffer tag = { CONST_STR_LEN("lighttpd") + 1, 0 };
    static array mimetypes;
    array_set_key_value(&mimetypes, CONST_STR_LEN(".html"), CONST_STR_LEN("text/html"));
    array_set_key_value(&mimetypes, CONST_STR_LEN(".txt"), CONST_STR_LEN("text/plain"));
    defaults = (request_config){
        .errh = srv.errh,
        .http_parseopts = HTTP_PARSEOPT_HEADER_STRICT | HTTP_PARSEOPT_HOST_STRICT
            | HTTP_PARSEOPT_HOST_NORMALIZE | HTTP_PARSEOPT_URL_NORMALIZE
            | HTTP_PARSEOPT_URL_NORMALIZE_UNRESERVED | HTTP_PARSEOPT_URL_NORMALIZE_CTRLS_REJECT
            | HTTP_PARSEOPT_URL_NORMALIZE_PATH_2F_DECODE
            | HTTP_PARSEOPT_URL_NORMALIZE_PATH_DOTSEG_REMOVE,
        .max_request_field_size = 32768,
        .max_request_size = 32, /* kB; small enough that no body goes to disk */
        .max_keep_alive_requests = 100,
        .max_keep_alive_idle = 5,
        .mimetypes = &mimetypes,
        .document_root = &docroot,
        .server_tag = &tag,
        .allow_http11 = 1,
        .range_requests = 1,
        .follow_symlink = 1,
        .etag_flags = ETAG_USE_MTIME | ETAG_USE_SIZE,
    };
    request_config_set_defaults(&defaults);

    data_config * const global = data_config_init();
    data_array * const names = array_data_array_init();
    buffer_copy_string(&global->key, "global");
    buffer_copy_string(&names->key, "index-file.names");
    array_insert_value(&names->value, CONST_STR_LEN("index.html"));
    array_insert_unique(global->value, (data_unset *)names);
    srv.config_context = array_init(1);
    array_insert_unique(srv.config_context, (data_unset *)global);
    srv.srvconf.config_touched = array_init(4);
    srv.srvconf.modules = array_init(4);
    array_insert_value(srv.srvconf.modules, CONST_STR_LEN("mod_echo"));
    array_insert_value(srv.srvconf.modules, CONST_STR_LEN("mod_indexfile"));
    array_insert_value(srv.srvconf.modules, CONST_STR_LEN("mod_staticfile"));
}

static void start(void)
{
    static fdnode *nodes[MAX_FDS];
    static fdevents events = { .fdarray = nodes, .event_set = ignore_events };
    static buffer scratch;
    devnull = open("/dev/null", O_RDWR);
    force_assert(devnull >= 0);
    log_epoch_secs = MODIFIED + 86400;
    log_monotonic_secs = 1000;
    srv.errh = fdlog_init(NULL, devnull, FDLOG_FD);
    srv.ev = &events;
    srv.tmp_buf = &scratch;
    srv.lim_conns = 1;
    publish_site();
    configure();
    force_assert(0 == plugins_load(&srv));
    force_assert(HANDLER_GO_ON == plugins_call_init(&srv));
    force_assert(HANDLER_GO_ON == plugins_call_set_defaults(&srv));
}

const char *embedded_server_exchange(const char *data, size_t size)
{
    static const server_socket listener = { .addr.plain.sa_family = AF_UNIX };
    sock_addr peer = { .plain.sa_family = AF_UNIX };
    if (NULL == srv.ev) start();

    input = data;
    input_left = size;
    buffer_free_ptr(&reply);
    buffer_blank(&reply);
    buffer_free_ptr(srv.tmp_buf);
    strftime_cache_reset();

    /* The descriptor is there only for the server to close. */
    const int fd = dup(devnull);
    force_assert(fd >= 0 && fd < MAX_FDS);
    connection * const con = connection_accepted(&srv, &listener, &peer, fd);
    con->network_read = read_input;
    con->network_write = write_reply;
    for (int idle = 0; srv.conns; idle += (0 == input_left)) {
        if (idle > 1000) con->request.state = CON_STATE_ERROR; /* as a timeout would */
        con->is_readable = con->is_writable = 1;
        connection_state_machine(con);
    }

    connections_pool_clear(&srv);
    chunkqueue_chunk_pool_free();
    stat_cache_free();
    return reply.ptr;
}

/* There is no configuration file, so there are no conditional settings. */
void config_patch_config(request_st *r) { UNUSED(r); }

/* HTTP/2 is left out of the build, and no connection is upgraded to it. */
int h2_check_con_upgrade_h2c(request_st *r) { UNUSED(r); return 0; }
int h2_parse_frames(connection *con) { abort(); }
int h2_want_read(connection *con) { abort(); }
uint32_t h2_send_cqdata(request_st *r, connection *con, chunkqueue *cq, uint32_t n) { abort(); }
void h2_init_con(request_st *r, connection *con, const buffer *settings) { abort(); }
void h2_retire_con(request_st *r, connection *con) { abort(); }
void h2_retire_stream(request_st *r, connection *con) { abort(); }
void h2_send_100_continue(request_st *r, connection *con) { abort(); }
void h2_send_end_stream(request_st *r, connection *con) { abort(); }
void h2_send_goaway(connection *con, request_h2error_t error) { abort(); }
void h2_send_headers(request_st *r, connection *con) { abort(); }
