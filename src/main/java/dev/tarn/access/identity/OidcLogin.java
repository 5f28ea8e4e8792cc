package dev.tarn.access.identity;

import static java.util.Objects.requireNonNullElse;

import com.nimbusds.oauth2.sdk.AuthorizationCode;
import com.nimbusds.oauth2.sdk.AuthorizationCodeGrant;
import com.nimbusds.oauth2.sdk.ParseException;
import com.nimbusds.oauth2.sdk.ResponseType;
import com.nimbusds.oauth2.sdk.Scope;
import com.nimbusds.oauth2.sdk.TokenRequest;
import com.nimbusds.oauth2.sdk.TokenResponse;
import com.nimbusds.oauth2.sdk.auth.ClientSecretBasic;
import com.nimbusds.oauth2.sdk.auth.Secret;
import com.nimbusds.oauth2.sdk.http.HTTPRequest;
import com.nimbusds.oauth2.sdk.http.HTTPResponse;
import com.nimbusds.oauth2.sdk.id.ClientID;
import com.nimbusds.oauth2.sdk.id.State;
import com.nimbusds.oauth2.sdk.pkce.CodeChallengeMethod;
import com.nimbusds.oauth2.sdk.pkce.CodeVerifier;
import com.nimbusds.openid.connect.sdk.AuthenticationRequest;
import com.nimbusds.openid.connect.sdk.Nonce;
import com.nimbusds.openid.connect.sdk.OIDCTokenResponse;
import com.nimbusds.openid.connect.sdk.OIDCTokenResponseParser;
import dev.tarn.access.identity.SignInSettings.OidcClient;
import dev.tarn.concurrent.Deadline;
import dev.tarn.db.OverloadedException;
import dev.tarn.storage.Text;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.function.UnaryOperator;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;

/**
 * OpenID Connect's authorization code flow. The state, nonce and PKCE verifier of an attempt all
 * derive from a key that its browser keeps, so any process can finish what another began.
 */
public final class OidcLogin {
  private static final int TIMEOUT_MILLIS = 10_000;

  private final OidcClient client;
  private final Sessions sessions;
  private final OidcIssuers issuers;
  private final Semaphore asking = new Semaphore(16);

  public OidcLogin(OidcClient client, Sessions sessions) {
    this.client = client;
    this.sessions = sessions;
    this.issuers = sessions.authenticator().issuers();
  }

  public String issuer() {
    return client.issuer();
  }

  /** Where to send the browser. */
  public String begin(BrowserKey attempt, String redirectUri) {
    return new AuthenticationRequest.Builder(
            ResponseType.CODE,
            Scope.parse(client.scope()),
            new ClientID(client.id()),
            URI.create(redirectUri))
        .endpointURI(issuers.endpoint(client.issuer(), "authorization_endpoint"))
        .state(new State(attempt.derive("state")))
        .nonce(new Nonce(attempt.derive("nonce")))
        .codeChallenge(new CodeVerifier(attempt.derive("verifier")), CodeChallengeMethod.S256)
        .build()
        .toURI()
        .toString();
  }

  /** Starts a session from the parameters with which the issuer has sent the browser back. */
  public BrowserKey finish(BrowserKey attempt, String redirectUri, UnaryOperator<String> answer) {
    if (!attempt.derives("state", answer.apply("state"))) {
      throw new NotAuthorizedException(
          "This sign-in began in another browser, or too long ago. Try again.");
    }
    if (answer.apply("code").isBlank()) {
      throw refusal(answer.apply("error"));
    }
    // Anyone can come this far, so a slow issuer must not hold many of the server's threads.
    if (!asking.tryAcquire()) {
      throw new OverloadedException("Too many people are signing in at once.");
    }
    try {
      String idToken = exchange(answer.apply("code"), redirectUri, attempt.derive("verifier"));
      return sessions.start(client, issuers.authenticate(idToken, client, attempt.derive("nonce")));
    } finally {
      asking.release();
    }
  }

  private String exchange(String code, String redirectUri, String verifier) {
    URI endpoint = issuers.endpoint(client.issuer(), "token_endpoint");
    var id = new ClientID(client.id());
    var grant =
        new AuthorizationCodeGrant(
            new AuthorizationCode(code), URI.create(redirectUri), new CodeVerifier(verifier));
    // Basic authentication is the one method that RFC 6749 makes every issuer support.
    TokenRequest.Builder request =
        client.secret() == null
            ? new TokenRequest.Builder(endpoint, id, grant)
            : new TokenRequest.Builder(
                endpoint, new ClientSecretBasic(id, new Secret(client.secret())), grant);
    try {
      HTTPResponse response = send(request.build().toHTTPRequest(), TIMEOUT_MILLIS);
      if (response.getStatusCode() < 500) {
        response.setHeader("Content-Type", "application/json"); // whatever the issuer calls it
        TokenResponse reply = OIDCTokenResponseParser.parse(response);
        if (reply instanceof OIDCTokenResponse tokens
            && tokens.getOIDCTokens().getIDTokenString() != null) {
          return tokens.getOIDCTokens().getIDTokenString();
        }
        String error =
            reply.indicatesSuccess() ? null : reply.toErrorResponse().getErrorObject().getCode();
        throw refusal(requireNonNullElse(error, "no ID token"));
      }
    } catch (ParseException malformed) {
      throw refusal("no ID token");
    } catch (IOException unreachable) {
      // Reported below, without a cause that could quote the reply and so a token.
    }
    throw new ServiceUnavailableException(
        "Cannot sign you in: the token endpoint of %s does not answer. Try again.",
        client.issuer());
  }

  private NotAuthorizedException refusal(String error) {
    return new NotAuthorizedException(
        "%s did not sign you in: %s. Try again, or ask whoever runs Tarn to check its client there.",
        client.issuer(), Text.quote(error));
  }

  /** Follows no redirect, which would carry the request's secret to another host. */
  static HTTPResponse send(HTTPRequest request, int timeoutMillis) throws IOException {
    request.setConnectTimeout(timeoutMillis);
    request.setReadTimeout(timeoutMillis);
    request.setFollowRedirects(false);
    return Deadline.call(Duration.ofMillis(2L * timeoutMillis), request::send);
  }
}
