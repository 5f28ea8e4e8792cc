package dev.tarn.http;

import org.jspecify.annotations.Nullable;

/**
 * An error that none of Iceberg's exceptions describes. It says how the API reports it, and its
 * message is written for users.
 */
public class ApiException extends RuntimeException {
  final int code;
  final String status;
  final String type;

  /**
   * Takes the three forms in which clients read the kind of an error.
   *
   * @param code the HTTP status
   * @param status the name of a google.rpc.Code, which Google's clients read
   * @param type the name of an exception, which Iceberg's clients read
   */
  public ApiException(int code, String status, String type, String message) {
    this(code, status, type, message, null);
  }

  protected ApiException(
      int code, String status, String type, String message, @Nullable Throwable cause) {
    super(message, cause, false, false);
    this.code = code;
    this.status = status;
    this.type = type;
  }
}
