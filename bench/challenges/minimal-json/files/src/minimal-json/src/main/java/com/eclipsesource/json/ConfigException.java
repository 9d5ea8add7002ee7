package com.eclipsesource.json;

/** A configuration is valid JSON, but cannot be used. */
@SuppressWarnings("serial")
public class ConfigException extends RuntimeException {

  ConfigException(String message) {
    super(message);
  }

  ConfigException(String message, Throwable cause) {
    super(message, cause);
  }

}
