package dev.tarn.api.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.PropertyNamingStrategies.SnakeCaseStrategy;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import dev.tarn.access.identity.TokenEndpoint;
import dev.tarn.access.identity.TokenEndpoint.Issued;
import dev.tarn.http.Invalid;
import dev.tarn.http.Reply;
import dev.tarn.http.Request;
import dev.tarn.http.Route;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.jspecify.annotations.Nullable;

/**
 * The OAuth token endpoint. Its errors have OAuth's shape, because clients cannot read Iceberg's
 * here.
 */
public record TokenRoute(TokenEndpoint tokens) {
  private static final String EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange";

  @JsonNaming(SnakeCaseStrategy.class)
  private record Token(
      String accessToken, String tokenType, String issuedTokenType, @Nullable Long expiresIn) {}

  @JsonNaming(SnakeCaseStrategy.class)
  private record Refusal(String error, @Nullable String errorDescription) {}

  public Route route() {
    return Route.post(Route.ICEBERG + "/v1/oauth/tokens", this::grant)
        .with(Route.Trait.NEEDS_NO_TOKEN, Route.Trait.ANY_REGION);
  }

  private Reply grant(Request request) {
    try {
      UnaryOperator<String> form = request.form();
      String grant = form.apply("grant_type");
      if (!grant.equals("client_credentials") && !grant.equals(EXCHANGE)) {
        return refusal(
            400,
            "unsupported_grant_type",
            "Send a form whose grant_type is client_credentials or " + EXCHANGE + ".");
      }
      Issued issued = issue(request, form, grant);
      Duration lifetime = issued.lifetime();
      return Reply.json(
          new Token(
              issued.token(),
              "bearer",
              "urn:ietf:params:oauth:token-type:access_token",
              lifetime == null ? null : lifetime.toSeconds()));
    } catch (NotAuthorizedException e) {
      return refusal(401, "invalid_client", e.getMessage());
    } catch (BadRequestException e) {
      return refusal(400, "invalid_request", e.getMessage());
    }
  }

  private Issued issue(Request request, UnaryOperator<String> form, String grant) {
    Optional<String> basic = request.authorization("Basic");
    if (basic.isPresent()) {
      String pair =
          Invalid.refuse(
              "read the Basic credentials",
              () -> new String(Base64.getDecoder().decode(basic.get()), UTF_8));
      int colon = pair.indexOf(':');
      return tokens.clientCredentials(
          pair.substring(0, Math.max(0, colon)).strip(), pair.substring(colon + 1).strip());
    }
    return grant.equals(EXCHANGE)
        ? tokens.renew(
            request
                .authorization("Bearer")
                .orElseThrow(
                    () ->
                        new NotAuthorizedException(
                            "To renew a token, send it as the bearer, or send the client's id and secret.")))
        : tokens.clientCredentials(form.apply("client_id"), form.apply("client_secret"));
  }

  private static Reply refusal(int status, String error, @Nullable String description) {
    return Reply.json(new Refusal(error, description)).withStatus(status);
  }
}
