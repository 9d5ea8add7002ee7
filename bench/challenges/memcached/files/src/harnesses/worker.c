/* Makes the calling thread the server's only one. The source is included for its static locks. */
#include "thread.c"

static logger idle_logger;

/* The logger and the crawler are threads, so here they refuse to start. */
pthread_key_t logger_key;

logger *logger_create(void) { return &idle_logger; }
void logger_stop(void) {}
enum logger_ret_type logger_log(logger *l, const enum log_entry_type event, const void *entry, ...) {
    return LOGGER_RET_OK;
}
enum logger_add_watcher_ret logger_add_watcher(void *c, const int sfd, uint16_t f) {
    return LOGGER_ADD_WATCHER_FAILED;
}

int start_item_crawler_thread(void) { return -1; }
int stop_item_crawler_thread(bool wait) { return -1; }
void lru_crawler_pause(void) {}
void lru_crawler_resume(void) {}
int lru_crawler_start(uint8_t *ids, uint32_t remaining, const enum crawler_run_type type,
                      void *data, void *c, const int sfd) {
    return -1;
}
enum crawler_result_type lru_crawler_crawl(char *slabs, enum crawler_run_type type, void *c,
                                           const int sfd, unsigned int remaining) {
    return CRAWLER_ERROR;
}

/* Returns NULL when out of memory. */
LIBEVENT_THREAD *become_worker(void) {
    item_lock_hashpower = 10;
    item_lock_count = hashsize(item_lock_hashpower);
    item_locks = calloc(item_lock_count, sizeof(*item_locks));
    threads = calloc(1, sizeof(*threads));
    if (item_locks == NULL || threads == NULL) {
        return NULL;
    }
    for (uint32_t i = 0; i < item_lock_count; i++) {
        pthread_mutex_init(&item_locks[i], NULL);
    }
    for (int i = 0; i < POWER_LARGEST; i++) {
        pthread_mutex_init(&lru_locks[i], NULL);
    }
    pthread_mutex_init(&threads->stats.mutex, NULL);
    pthread_key_create(&logger_key, NULL);
    pthread_setspecific(logger_key, &idle_logger);
    threads->l = &idle_logger;
    threads->rbuf_cache = cache_create("rbuf", READ_BUFFER_SIZE, sizeof(char *));
    return threads->rbuf_cache != NULL ? threads : NULL;
}
