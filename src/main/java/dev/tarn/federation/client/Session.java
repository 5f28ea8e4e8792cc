package dev.tarn.federation.client;

import static dev.tarn.federation.client.RemoteException.Cause.MISSING;
import static dev.tarn.federation.client.RemoteException.Cause.REFUSED_IDENTITY;
import static dev.tarn.federation.client.RemoteException.Cause.REFUSED_REQUEST;
import static dev.tarn.federation.client.RemoteException.Cause.UNAVAILABLE;
import static dev.tarn.federation.client.RemoteException.Cause.UNREADABLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tarn.catalog.remote.RemoteEndpoint;
import dev.tarn.catalog.remote.RemoteEndpoint.SignIn;
import dev.tarn.catalog.remote.Secret;
import dev.tarn.storage.Text;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.apache.iceberg.rest.HTTPHeaders;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.ImmutableHTTPRequest;
import org.apache.iceberg.rest.auth.AuthSession;
import org.apache.iceberg.rest.auth.DefaultAuthSession;
import org.apache.iceberg.rest.auth.OAuth2Util;
import org.jspecify.annotations.Nullable;

/**
 * Makes signed-in calls to one remote. A token is fetched when it is needed, and again when it is
 * refused; Iceberg's OAuth manager renews on a timer, and gives up for good after an outage.
 */
public final class Session {
  private static final int MAX_ATTEMPTS = 4;
  private static final Duration MAX_PAUSE = Duration.ofSeconds(2);
  private static final Duration ASSUMED_TOKEN_LIFE = Duration.ofHours(1);

  private record Token(String value, Instant renewAt) {}

  private final Transport transport;
  private final URI base;
  private final SignIn signIn;
  private final Secret.Plain secret;
  private final Supplier<AuthSession> ownIdentity;
  private final SingleFlight<URI, Token> signIns = new SingleFlight<>();
  private volatile @Nullable Token token;

  /**
   * For a remote that takes a cloud identity, the last argument signs the requests in place of the
   * secret.
   */
  public Session(
      Transport transport,
      RemoteEndpoint remote,
      Secret.Plain secret,
      Supplier<AuthSession> ownIdentity) {
    this.transport = transport;
    this.base = remote.base();
    this.signIn = remote.signIn();
    this.secret = secret;
    this.ownIdentity = ownIdentity;
  }

  /** Returns a successful answer, or throws a {@link RemoteException}. */
  Answer get(String path, Map<String, String> query, Map<String, String> headers) {
    HTTPRequest request =
        request(HTTPRequest.HTTPMethod.GET, path, headers).queryParameters(query).build();
    return send(() -> authentication().authenticate(request), /* signsIn= */ false);
  }

  private Answer send(Supplier<HTTPRequest> signed, boolean signsIn) {
    boolean mayRenew = !signsIn && !secret.clientSecret().isEmpty();
    for (int attempt = 1; ; attempt++) {
      HTTPRequest request = signed.get();
      Answer answer = transport.send(base, request);
      if (answer.status() == 200) {
        return answer;
      }
      Duration pause = answer.retryAfter().orElse(Duration.ofMillis(50L << attempt));
      if (mayRenew && answer.refusesToken()) {
        mayRenew = false;
        token = null;
      } else if (answer.asksToWait() && attempt < MAX_ATTEMPTS && pause.compareTo(MAX_PAUSE) <= 0) {
        Uninterruptibles.sleepUninterruptibly(pause);
      } else {
        throw failure(request, answer, signsIn);
      }
    }
  }

  public static AuthSession google(String token, String project) {
    return sending(Map.of("Authorization", "Bearer " + token, "x-goog-user-project", project));
  }

  private AuthSession authentication() {
    if (signIn instanceof SignIn.OAuth oauth) {
      return sending(
          OAuth2Util.authHeaders(
              secret.clientSecret().isEmpty()
                  ? Strings.emptyToNull(secret.token())
                  : accessToken(oauth)));
    }
    try {
      return ownIdentity.get();
    } catch (ServiceUnavailableException noIdentity) {
      throw new RemoteException(
          REFUSED_IDENTITY, base, "cannot be called. " + noIdentity.getMessage());
    }
  }

  private static AuthSession sending(Map<String, String> headers) {
    return DefaultAuthSession.of(HTTPHeaders.of(headers));
  }

  private String accessToken(SignIn.OAuth oauth) {
    Token held = token;
    if (held == null || held.renewAt().isBefore(Instant.now())) {
      held = signIns.run(oauth.tokenUri(), () -> fetchToken(oauth));
      token = held;
    }
    return held.value();
  }

  private Token fetchToken(SignIn.OAuth oauth) {
    Map<String, String> form =
        Map.of(
            "grant_type",
            "client_credentials",
            "scope",
            oauth.scope(),
            "client_id",
            secret.clientId(),
            "client_secret",
            secret.clientSecret());
    HTTPRequest request =
        request(
                HTTPRequest.HTTPMethod.POST,
                oauth.tokenUri().toString(),
                Map.of("Content-Type", "application/x-www-form-urlencoded"))
            .body(Maps.filterValues(form, value -> !value.isEmpty()))
            .build();
    JsonNode reply = send(() -> request, /* signsIn= */ true).json();
    String value = reply.path("access_token").asText("");
    if (!value.matches("[!-~]+")) {
      throw new RemoteException(
          UNREADABLE, base, "gave no access token at " + oauth.tokenUri() + ".");
    }
    int seconds = reply.path("expires_in").asInt((int) ASSUMED_TOKEN_LIFE.toSeconds());
    return new Token(value, Instant.now().plusMillis(seconds * 900L));
  }

  private ImmutableHTTPRequest.Builder request(
      HTTPRequest.HTTPMethod method, String path, Map<String, String> headers) {
    return ImmutableHTTPRequest.builder()
        .baseUri(base)
        .method(method)
        .path(path)
        .headers(
            HTTPHeaders.of(headers)
                .putIfAbsent(HTTPHeaders.HTTPHeader.of("Accept", "application/json")));
  }

  private RemoteException failure(HTTPRequest request, Answer answer, boolean signsIn) {
    int status = answer.status();
    String reason = answer.reason();
    String said =
        "HTTP "
            + status
            + (reason.isEmpty() ? "" : ", " + Text.quote(withoutSecrets(reason, request)));
    if (answer.asksToWait() || status >= 500) {
      return new RemoteException(
          UNAVAILABLE, base, "is busy or failing (" + said + "). Try again later.");
    }
    if (signsIn || answer.refusesToken()) {
      return new RemoteException(
          REFUSED_IDENTITY,
          base,
          "refuses Tarn's identity (" + said + "). Check the secret or role that Tarn was given.");
    }
    // A 404 without a catalog's error body comes from a proxy or a wrong address, so it does not
    // mean missing.
    if (status == 404 && !reason.isEmpty()) {
      return new RemoteException(
          MISSING, base, "answered " + said + ". Check its address and warehouse.");
    }
    return status == 400 || status == 403
        ? new RemoteException(
            REFUSED_REQUEST,
            base,
            "refuses Tarn's request (" + said + "). Check what Tarn's identity is granted there.")
        : new RemoteException(
            UNREADABLE,
            base,
            "answered " + said + ". Check its address; Tarn follows no redirect.");
  }

  /** A remote's error may quote the request. AWS's, for example, include the session token. */
  private String withoutSecrets(String text, HTTPRequest request) {
    return Stream.concat(
            Stream.of(secret.clientSecret(), URLEncoder.encode(secret.clientSecret(), UTF_8)),
            Stream.of("Authorization", "X-Amz-Security-Token")
                .flatMap(name -> request.headers().entries(name).stream())
                .map(header -> header.value().replaceFirst("^Bearer ", "")))
        .filter(sent -> !sent.isEmpty())
        .reduce(text, (rest, sent) -> rest.replace(sent, "<secret>"));
  }

  URI base() {
    return base;
  }
}
