package dev.tarn.testing.google;

import com.fasterxml.jackson.databind.node.ObjectNode;

/** The tokeninfo endpoint, which describes an access token in strings. */
final class TokenInfoApi implements Api {
  private static final String GCLOUD_CLIENT_ID = "32555940559.apps.googleusercontent.com";

  private final Tokens tokens;

  TokenInfoApi(Tokens tokens) {
    this.tokens = tokens;
  }

  @Override
  public Response answer(Request request) {
    Token token =
        request
            .accessToken()
            .flatMap(tokens::live)
            .filter(live -> !live.downscoped())
            .orElseThrow(() -> Refusal.oauth(400, "invalid_token", "Invalid Value"));
    String id = Accounts.numericId(token.email());
    String client = token.serviceAccount() ? id : tokens.client(token).orElse(GCLOUD_CLIENT_ID);
    ObjectNode info =
        Json.object()
            .put("azp", client)
            .put("aud", client)
            .put("scope", String.join(" ", token.scopes()))
            .put("exp", Long.toString(token.expiry().getEpochSecond()))
            .put("expires_in", Long.toString(token.secondsLeft()))
            .put("access_type", token.serviceAccount() ? "online" : "offline");
    if (!token.serviceAccount()) {
      info.put("sub", id);
    }
    if (token.hasAnyScope("userinfo.email") || token.scopes().contains("email")) {
      info.put("email", token.email()).put("email_verified", "true");
    }
    return Response.json(200, info);
  }
}
