package dev.tarn.access;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.base.Utf8;
import dev.tarn.storage.Text;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.BadRequestException;

/** The names that policies grant roles to, such as {@code user:ann@example.com}. */
public final class Members {
  private static final List<String> KINDS = List.of("user", "serviceAccount", "group", "domain");
  private static final int MAX_BYTES = 512;

  private static final String DOMAIN = "[\\p{L}\\p{N}_-]+(\\.[\\p{L}\\p{N}_-]+)*";
  private static final String ADDRESS = "[^\\s\\p{Z}@#<>,;:]+@" + DOMAIN;
  private static final String GOOGLE_ACCOUNT = ".*@.*\\.gserviceaccount\\.com";

  /** Tarn's secrets and tokens, Google's access tokens, and JWTs. */
  private static final Pattern SECRET =
      Pattern.compile(
          "(?i)tarn_[0-9a-f]{32}|tarn_access\\.ey|\\bya29\\.|\\beyJ[\\w-]{8,200}+\\.eyJ");

  private Members() {}

  /** Parses a member as a person typed it. */
  public static String parse(String typed) {
    if (SECRET.matcher(typed).find()) {
      throw new BadRequestException(
          "Cannot use a member that holds a secret or token. Name its owner, as in serviceAccount:ID.");
    }
    List<String> parts = Splitter.on(':').limit(2).trimResults().splitToList(typed);
    return KINDS.stream()
        .filter(kind -> parts.size() == 2 && kind.equalsIgnoreCase(parts.get(0)))
        .findFirst()
        .flatMap(kind -> of(kind, parts.get(1)))
        .orElseThrow(
            () ->
                new BadRequestException(
                    "Cannot use the member %s. Write user:EMAIL, serviceAccount:ID, group:NAME or domain:DOMAIN.",
                    Text.quote(typed)));
  }

  /**
   * Refuses a member that no sign-in gives, other than a service account of Tarn's that is missing.
   *
   * @param usersHaveNames whether a claim other than the address names users
   */
  public static void checkCanSignIn(String member, boolean usersHaveNames) {
    String id = member.substring(member.indexOf(':') + 1);
    if (member.startsWith("user:")) {
      boolean isName = usersHaveNames && !id.contains("@") && !id.contains("#");
      if (!isName && !id.matches(ADDRESS) && !id.matches("https?://\\S+#.+")) {
        throw cannotGrant(
            member,
            "it is not one email address. Write user:EMAIL or user:ISSUER#SUBJECT; a plain name needs a server with --oidc-user-claim");
      }
      if (!id.contains("#") && id.matches(GOOGLE_ACCOUNT)) {
        throw cannotGrant(
            member, "that address is a service account's. Write serviceAccount:" + id);
      }
    } else if (member.startsWith("domain:") && !id.matches(DOMAIN)) {
      throw cannotGrant(
          member, "it is not a domain. Write what follows the @, as in domain:example.com");
    } else if (member.startsWith("serviceAccount:")
        && id.contains("@")
        && !(id.matches(ADDRESS) && id.matches(GOOGLE_ACCOUNT))) {
      throw cannotGrant(
          member,
          "a service account's address ends in .gserviceaccount.com. For a person, write user:EMAIL");
    }
  }

  /**
   * The id of the service account of Tarn's own that the member names. Google's have a number or an
   * address.
   */
  public static Optional<String> ownAccountId(String member) {
    return member.matches("serviceAccount:(?!\\d+$)[^@]+")
        ? Optional.of(member.substring(member.indexOf(':') + 1))
        : Optional.empty();
  }

  public static BadRequestException cannotGrant(String member, String reason) {
    return new BadRequestException("Cannot grant a role to %s: %s.", Text.quote(member), reason);
  }

  /** The canonical spelling of a member; empty if no policy could name it. */
  public static Optional<String> of(String kind, String id) {
    if (id.isEmpty() || !Text.isPrintable(id) || Utf8.encodedLength(id) > MAX_BYTES) {
      return Optional.empty();
    }
    // Email addresses ignore letter case, but an issuer's subjects and group names do not.
    boolean isAddress = id.contains("@") && !id.contains("#");
    boolean ignoresCase = isAddress || kind.equals("domain") || kind.equals("serviceAccount");
    return Optional.of(kind + ":" + (ignoresCase ? Ascii.toLowerCase(id) : id));
  }

  /**
   * The memberships that a verified email address gives: its owner's own and, for a person, their
   * domain's.
   */
  public static List<String> ofEmail(String email) {
    if (Ascii.toLowerCase(email).endsWith(".gserviceaccount.com") && email.contains("@")) {
      return of("serviceAccount", email).stream().toList();
    }
    int at = email.lastIndexOf('@');
    return at < 1 || email.contains("#")
        ? List.of()
        : of("user", email).stream()
            .flatMap(
                user ->
                    Stream.concat(Stream.of(user), of("domain", email.substring(at + 1)).stream()))
            .toList();
  }
}
