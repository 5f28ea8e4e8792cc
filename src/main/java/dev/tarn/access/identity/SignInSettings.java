package dev.tarn.access.identity;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which outside identities the server accepts.
 *
 * @param googleTokenInfo where Google describes its access tokens; null while Google sign-in is off
 * @param googleClients the apps, besides Google's own tools, whose users' tokens are accepted
 * @param userClaim a claim that the operator trusts to name the user; null for the verified email
 * @param consoleClient null if the console offers no issuer
 * @param publicUrl where browsers reach the server; null for wherever each request says
 */
public record SignInSettings(
    @Nullable String googleTokenInfo,
    Set<String> googleClients,
    List<String> issuers,
    Set<String> audiences,
    @Nullable String userClaim,
    String groupsClaim,
    Duration tokenLifetime,
    @Nullable OidcClient consoleClient,
    @Nullable String publicUrl) {
  /**
   * The console's registration with an issuer.
   *
   * @param secret null for a public client
   */
  public record OidcClient(String issuer, String id, @Nullable String secret, String scope) {
    @Override
    public String toString() {
      return id + " at " + issuer;
    }
  }

  public static final String GOOGLE_TOKEN_INFO = "https://oauth2.googleapis.com/tokeninfo";
}
