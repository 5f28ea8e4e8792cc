package dev.tarn.federation.client;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.util.JsonUtil;

/** A remote's reply, whatever its status. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Answer(int status, byte[] body, Optional<Duration> retryAfter) {
  /**
   * Matches whole phrases, because an unrelated refusal may quote a table with "token" in its name.
   */
  private static final Pattern BAD_TOKEN =
      Pattern.compile(
          "(?i)ExpiredTokenException|security token included|invalid (access )?token|token (is|has) expired");

  /** The body as JSON, or a missing node if it is not JSON. */
  JsonNode json() {
    try {
      return JsonUtil.mapper().readTree(body);
    } catch (IOException notJson) {
      return MissingNode.getInstance();
    }
  }

  /** Whether the remote is throttling. AWS also reports that with a 400. */
  boolean asksToWait() {
    return Set.of(429, 502, 503, 504).contains(status)
        || (status == 400 && reason().contains("Throttling"));
  }

  /**
   * Whether the token was rejected. Besides a 401, Unity may redirect to its sign-in page, and
   * Unity and AWS answer an expired token with a 403.
   */
  boolean refusesToken() {
    return status == 401
        || status == 419
        || status == 303
        || (status == 403 && BAD_TOKEN.matcher(reason()).find());
  }

  /**
   * What an error says, in Iceberg's, OAuth's, Databricks's or AWS's shape. It may quote a secret.
   */
  String reason() {
    JsonNode json = json();
    return Stream.of(
            "/error/type",
            "/error",
            "/error_code",
            "/__type",
            "/error/message",
            "/error_description",
            "/message",
            "/Message")
        .map(json::at)
        .filter(JsonNode::isTextual)
        .map(JsonNode::asText)
        .collect(joining(": "));
  }
}
