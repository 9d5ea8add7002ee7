/*
 * Runs the real connection state machine with one worker, no other thread and no listener.
 * The source is included because start-up and the state machine are static in it.
 */
#define main static __attribute__((unused)) memcached_main
#include "memcached.c"
#undef main

#include "murmur3_hash.h"
#include "server.h"

#define UPTIME 100
#define MAX_DESCRIPTORS 1024

LIBEVENT_THREAD *become_worker(void); /* in worker.c */

hash_func hash = MurmurHash3_x86_32;

static struct settings initial_settings;
static LIBEVENT_THREAD *worker;
static FILE *discarded_log;
static int unconnected_socket;

static const char *unread;
static size_t unread_size;
static char replies[1024 * 1024];
static size_t replies_size;

static void require(bool ok, const char *what) {
    if (!ok) {
        perror(what);
        exit(EXIT_FAILURE);
    }
}

static ssize_t read_request(conn *c, void *buf, size_t count) {
    size_t size = count < unread_size ? count : unread_size;

    if (size > 0) {
        memcpy(buf, unread, size);
        unread += size;
        unread_size -= size;
    }
    return size;
}

static ssize_t keep_replies(conn *c, struct msghdr *msg, int flags) {
    ssize_t sent = 0;

    for (size_t i = 0; i < msg->msg_iovlen; i++) {
        size_t room = sizeof(replies) - 1 - replies_size;
        size_t size = msg->msg_iov[i].iov_len < room ? msg->msg_iov[i].iov_len : room;

        memcpy(replies + replies_size, msg->msg_iov[i].iov_base, size);
        replies_size += size;
        sent += msg->msg_iov[i].iov_len;
    }
    return sent;
}

static void start_server(void) {
    settings_init();
    settings.num_threads = 1;
    settings.binding_protocol = ascii_prot;
    settings.hash_algorithm = "murmur3";
    settings.lru_segmented = false;
    settings.slab_reassign = false;
    initial_settings = settings;

    stats_init();
    process_started = SERVER_NOW - UPTIME;
    current_time = UPTIME;
    uriencode_init();
    assoc_init(12);

    /* With its pages handed out now, what fits does not depend on earlier clients. */
    void *memory = calloc(1, settings.maxbytes);
    require(memory != NULL, "calloc");
    slabs_init(settings.maxbytes, settings.factor, true, NULL, memory, false);

    max_fds = MAX_DESCRIPTORS;
    conns = calloc(max_fds, sizeof(*conns));
    require(conns != NULL, "calloc");
    unconnected_socket = socket(AF_UNIX, SOCK_STREAM, 0);
    require(unconnected_socket >= 0, "socket");
    discarded_log = fopen("/dev/null", "w");
    require(discarded_log != NULL, "/dev/null");
    worker = become_worker();
    require(worker != NULL, "become_worker");
}

static void ignore_stat(const char *key, const uint16_t klen, const char *val, const uint32_t vlen,
                        const void *cookie) {}

/* Undoes all that a client can change. */
static void reset_server(conn *c) {
    settings = initial_settings;
    for (int id = POWER_SMALLEST; id < MAX_NUMBER_OF_SLAB_CLASSES; id++) {
        while (do_get_lru_size(id | COLD_LRU) > 0) {
            if (lru_pull_tail(id, COLD_LRU, 0, LRU_PULL_EVICT, 0, NULL) == 0) {
                break;
            }
        }
    }
    item_stats_sizes_disable(ignore_stat, c);
    stats_reset();
    set_cas_id(0);
    conn_free(c);
    stats_state.conn_structs = 0;
}

const char *server_converse(const void *request, size_t size) {
    if (conns == NULL) {
        start_server();
    }
    unread = request;
    unread_size = size;
    replies_size = 0;

    /* No data passes through the descriptor, but the server names and closes it. */
    int sfd = dup(unconnected_socket);
    require(sfd >= 0 && sfd < max_fds, "dup");
    conn *c = conn_new(sfd, conn_new_cmd, EV_READ | EV_PERSIST, READ_BUFFER_CACHED,
                       local_transport, NULL, NULL, 0, ascii_prot);
    require(c != NULL, "conn_new");
    c->thread = worker;
    c->read = read_request;
    c->sendmsg = keep_replies;

    /* After "verbosity", the server would copy the input to the log. */
    FILE *log = stderr;
    stderr = discarded_log;
    while (c->state != conn_closed) {
        drive_machine(c);
    }
    stderr = log;

    reset_server(c);
    replies[replies_size] = '\0';
    return replies;
}
