package dev.tarn.feed.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import dev.tarn.catalog.remote.AddressGuard;
import dev.tarn.catalog.remote.GuardedHttp;
import dev.tarn.catalog.remote.Secret;
import dev.tarn.catalog.remote.SecretBox;
import dev.tarn.http.Json;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.URI;
import java.net.UnknownHostException;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLException;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.NoHttpResponseException;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.iceberg.exceptions.BadRequestException;

/** Signs an event as Standard Webhooks prescribes, and posts it to a receiver. */
public final class Sender implements AutoCloseable {
  private static final Duration TIME_LIMIT = Duration.ofSeconds(10);
  private static final int MAX_REPLY_BYTES = 4096;
  private static final String SECRET_PREFIX = "whsec_";
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final ContentType CLOUD_EVENT =
      ContentType.create("application/cloudevents+json", UTF_8);

  private final SecretBox secrets;
  private final GuardedHttp http;

  public Sender(AddressGuard guard, SecretBox secrets) {
    this.secrets = secrets;
    this.http = new GuardedHttp(guard);
  }

  static String newSecret() {
    byte[] key = new byte[32];
    RANDOM.nextBytes(key);
    return SECRET_PREFIX + Base64.getEncoder().encodeToString(key);
  }

  Secret.Sealed seal(String secret) {
    return secrets.seal(new Secret.Plain(secret, "", ""));
  }

  /**
   * Returns why the receiver did not take the event, or empty if it did. The reason repeats nothing
   * of the reply but its status, or a webhook could be used to read what only the server can reach.
   */
  Optional<String> send(Webhook webhook, CloudEvent event) {
    return secrets
        .open(webhook.secret())
        .map(secret -> post(signed(webhook.url(), event, secret.token())))
        .orElse(
            Optional.of(
                "this server's secret-key does not open the webhook's secret. Copy the original key, or rotate the secret"))
        .map(reason -> "Cannot deliver to " + webhook.host() + ": " + reason + ".");
  }

  private static HttpPost signed(URI url, CloudEvent event, String secret) {
    String body = Json.MAPPER.valueToTree(event).toString();
    long now = Instant.now().getEpochSecond();
    byte[] key = Base64.getDecoder().decode(secret.substring(SECRET_PREFIX.length()));
    HashCode signature =
        Hashing.hmacSha256(key).hashString(event.id() + "." + now + "." + body, UTF_8);
    HttpPost call = new HttpPost(url);
    call.setHeader("webhook-id", event.id());
    call.setHeader("webhook-timestamp", now);
    call.setHeader(
        "webhook-signature", "v1," + Base64.getEncoder().encodeToString(signature.asBytes()));
    call.setEntity(new ByteArrayEntity(body.getBytes(UTF_8), CLOUD_EVENT));
    return call;
  }

  private Optional<String> post(HttpPost call) {
    AtomicInteger status = new AtomicInteger();
    try {
      http.execute(
          call,
          TIME_LIMIT,
          response -> {
            status.set(response.getCode());
            // The body is read only so that the connection can be used again.
            return GuardedHttp.body(call, response, MAX_REPLY_BYTES);
          });
    } catch (BadRequestException forbidden) {
      return Optional.of(
          "it is private or plain HTTP, and the server's --federation-allow-host does not list it");
    } catch (IOException | IllegalStateException e) {
      if (status.get() == 0) {
        return Optional.of(
            call.isCancelled()
                ? "it did not answer within " + TIME_LIMIT.toSeconds() + " seconds"
                : explain(e));
      }
    }
    return switch (status.get() / 100) {
      case 2 -> Optional.empty();
      case 3 -> Optional.of("it answered " + status + ", and redirects are not followed");
      default -> Optional.of("it answered " + status);
    };
  }

  private static String explain(Exception failure) {
    if (failure instanceof UnknownHostException) {
      return "there is no such host";
    } else if (failure instanceof SSLException) {
      return "TLS failed. Check its certificate";
    } else if (failure instanceof SocketException
        || failure instanceof InterruptedIOException
        || failure instanceof NoHttpResponseException) {
      return "the connection could not be made, or broke off";
    }
    return "its answer is not valid HTTP";
  }

  @Override
  public void close() throws IOException {
    http.close();
  }
}
