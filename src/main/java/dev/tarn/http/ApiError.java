package dev.tarn.http;

import java.util.Map;

/**
 * The one shape of every error, which both Iceberg's and Google's clients read.
 *
 * @param type the name of an exception
 * @param status the name of a google.rpc.Code
 */
public record ApiError(int code, String type, String status, String message) {
  public Reply reply() {
    Reply reply = Reply.json(Map.of("error", this)).withStatus(code);
    return switch (code) {
      case 401 -> reply.withHeader("WWW-Authenticate", "Bearer realm=\"tarn\"");
      case 429, 503 -> reply.withHeader("Retry-After", "1");
      default -> reply;
    };
  }
}
