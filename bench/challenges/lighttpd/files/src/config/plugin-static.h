PLUGIN_INIT(mod_echo)
PLUGIN_INIT(mod_indexfile)
PLUGIN_INIT(mod_staticfile)
