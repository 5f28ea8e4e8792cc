package dev.tarn.access;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.base.Utf8;
import dev.tarn.storage.Text;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.BadRequestException;

/** The names that policies grant roles to, such as {@code user:ann@example.com}. */
public final class Members {
  private static final List<String> KINDS = List.of("user", "serviceAccount", "group", "domain");
  private static final int MAX_BYTES = 512;

  private Members() {}

  /** Parses a member as a person typed it. */
  public static String parse(String typed) {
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
