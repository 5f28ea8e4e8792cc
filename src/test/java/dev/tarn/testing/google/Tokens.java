package dev.tarn.testing.google;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** Issues access tokens and knows which are still good. */
final class Tokens {
  private final Map<String, Token> issued = new ConcurrentHashMap<>();
  private final Map<String, String> clients = new ConcurrentHashMap<>();
  private final Set<String> expiredEarly = ConcurrentHashMap.newKeySet();

  /** Notes the app that a person's token was issued to, if it is not gcloud. */
  void issuedTo(String value, String clientId) {
    clients.put(value, clientId);
  }

  Optional<String> client(Token token) {
    return Optional.ofNullable(clients.get(token.value()));
  }

  Token issue(String email, boolean serviceAccount, List<String> scopes, Duration lifetime) {
    return keep(
        new Token(
            newValue(),
            email,
            serviceAccount,
            List.copyOf(scopes),
            Instant.now().plus(lifetime),
            null));
  }

  Token downscope(Token source, Boundary boundary) {
    return keep(
        new Token(
            newValue(),
            source.email(),
            source.serviceAccount(),
            source.scopes(),
            source.expiry(),
            boundary));
  }

  Optional<Token> live(String value) {
    return Optional.ofNullable(issued.get(value))
        .filter(token -> Instant.now().isBefore(token.expiry()) && !expiredEarly.contains(value));
  }

  void expireAll() {
    expiredEarly.addAll(issued.keySet());
  }

  Set<String> issued() {
    return Set.copyOf(issued.keySet());
  }

  private Token keep(Token token) {
    issued.put(token.value(), token);
    return token;
  }

  private static String newValue() {
    return "ya29.fake-" + UUID.randomUUID();
  }
}
