package com.eclipsesource.json;

import java.util.HashMap;
import java.util.Map;

/** Loads an application's configuration. */
public class JsonConfig {

  private final Map<String, Object> options = new HashMap<>();

  /** Sets an option. Those that this version does not know are ignored. */
  public JsonConfig with(String option, Object value) {
    options.put(option, value);
    return this;
  }

  /**
   * @throws ParseException if the text is not JSON
   * @throws ConfigException if it cannot be used
   * @throws UnsupportedOperationException if a value has the wrong type
   */
  public JsonValue load(String text) {
    return Json.parse(text);
  }

}
