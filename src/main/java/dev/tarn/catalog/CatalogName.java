package dev.tarn.catalog;

import dev.tarn.http.Request;
import dev.tarn.storage.Text;
import java.time.Instant;
import java.util.regex.Pattern;
import org.apache.iceberg.exceptions.BadRequestException;
import org.jspecify.annotations.Nullable;

/** A catalog's full name, {@code projects/P/catalogs/C}. */
public record CatalogName(String project, String id) {
  public static final String DEFAULT_PROJECT = "default";

  /** As long as a bucket's name, and safe in a URL as it is. */
  private static final Pattern ID = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,221}");

  public CatalogName {
    checkId("project", project);
    checkId("catalog", id);
  }

  /** The catalog that a request's path names. */
  public static CatalogName from(Request request) {
    String id = request.path("catalog");
    if (id.contains("@")) {
      throw new BadRequestException(
          "Cannot do this in %s: a catalog as of a time is read-only, and only lists and loads. Leave the @ and the time out of the warehouse.",
          Text.quote(id));
    }
    return new CatalogName(request.path("project"), id);
  }

  /**
   * What stands for this catalog in Iceberg's paths: as of a moment or, if that is null, as it is.
   */
  public String prefix(@Nullable Instant moment) {
    return moment == null ? toString() : this + "@" + moment;
  }

  /** The project that a request's path names. */
  public static String project(Request request) {
    return checkId("project", request.path("project"));
  }

  public static String checkId(String what, String id) {
    if (!ID.matcher(id).matches()) {
      throw new BadRequestException(
          "Cannot use %s as a %s id: it takes up to 222 letters, digits, dots, hyphens and"
              + " underscores, and starts with a letter or digit.",
          Text.quote(id), what);
    }
    return id;
  }

  @Override
  public String toString() {
    return "projects/" + project + "/catalogs/" + id;
  }
}
