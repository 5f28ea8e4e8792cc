package dev.tarn.lineage;

import com.google.common.base.CharMatcher;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.CatalogSettings;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.NamespaceName;
import dev.tarn.catalog.admin.Warehouse;
import dev.tarn.storage.Location;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.BadRequestException;

/**
 * What an engine's names for a dataset say about which table it is.
 *
 * @param names the table names that it could stand for, in the catalogs that fit best
 * @param claimsToBeATable whether its name has the form of a Tarn table's, even if no such table
 *     exists
 */
record DatasetIdentifiers(
    Optional<Location> location, List<EntryName> names, boolean claimsToBeATable) {
  private static final Pattern TARN_URI = Pattern.compile(".*/iceberg/v1/restcatalog/*");

  /**
   * A Trino catalog has whatever name its operator chose. These suggest Tarn, rather than some
   * other connector.
   */
  private static final Pattern TRINO_ALIAS = Pattern.compile(".*tarn.*|iceberg|biglake|lakehouse");

  private static final Pattern PART = Pattern.compile("`((?:[^`]|``)++)`|[^.]++");
  private static final CharMatcher SLASH = CharMatcher.is('/');

  static DatasetIdentifiers of(Event.Dataset dataset, List<Catalog> catalogs) {
    Optional<Location> location = location(dataset.id());
    for (Event.Name alias :
        Stream.concat(Stream.of(dataset.id()), dataset.symlinks().stream()).toList()) {
      String namespace = alias.namespace();
      List<String> parts = parts(alias.name());
      if (namespace.startsWith("bl://projects/")) {
        return new DatasetIdentifiers(
            location, names(inWarehouse(namespace, catalogs), parts), true);
      }
      if (TARN_URI.matcher(namespace).matches()) {
        return new DatasetIdentifiers(
            location, names(inWarehouse(dataset.warehouse(), catalogs), parts), true);
      }
      if (namespace.startsWith("trino://")) {
        return new DatasetIdentifiers(
            location,
            parts.isEmpty()
                ? List.of()
                : names(inTrino(parts.get(0), catalogs), parts.subList(1, parts.size())),
            true);
      }
    }
    return new DatasetIdentifiers(location, List.of(), false);
  }

  static Optional<Location> location(Event.Name dataset) {
    String root =
        dataset.namespace().matches("(?i)file:?/*(localhost)?")
            ? "file://"
            : SLASH.trimTrailingFrom(dataset.namespace());
    String path = ("/" + dataset.name().replaceFirst("^file:", "")).replaceAll("/(\\.?/)++", "/");
    return Location.tryParse(Location.tidy(root + path));
  }

  /**
   * Before a table exists, Spark reports a path made up from its name, which may belong to another
   * table.
   */
  boolean locationMayBeAGuess() {
    return location.isPresent()
        && names.stream()
            .anyMatch(
                name ->
                    location
                        .get()
                        .prefix()
                        .endsWith(
                            "/"
                                + String.join("/", name.namespace().levels())
                                + "/"
                                + name.name()
                                + "/"));
  }

  /** Spark puts backticks around a part that needs them. */
  private static List<String> parts(String dotted) {
    return PART.matcher(dotted)
        .results()
        .map(part -> part.group(1) == null ? part.group() : part.group(1).replace("``", "`"))
        .toList();
  }

  private static List<Catalog> inWarehouse(String setting, List<Catalog> catalogs) {
    try {
      Warehouse warehouse = Warehouse.parse(setting, CatalogName.DEFAULT_PROJECT);
      if (warehouse instanceof Warehouse.Named named) {
        // A bare catalog id can be in any project: the engine sent the project in a header, which
        // the event lacks.
        return where(
            catalogs,
            name ->
                setting.contains("projects/")
                    ? name.equals(named.name())
                    : name.id().equals(named.name().id()));
      }
      return warehouse instanceof Warehouse.Bucket bucket
          ? where(catalogs, name -> name.id().equals(bucket.name())).stream()
              .filter(catalog -> catalog.settings().type() == CatalogSettings.Type.GCS_BUCKET)
              .toList()
          : catalogs;
    } catch (BadRequestException notOfTarn) {
      return List.of();
    }
  }

  private static List<Catalog> inTrino(String alias, List<Catalog> catalogs) {
    List<Catalog> same = where(catalogs, name -> plain(name.id()).equals(plain(alias)));
    return same.isEmpty() && TRINO_ALIAS.matcher(plain(alias)).matches() ? catalogs : same;
  }

  private static String plain(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[.-]", "_");
  }

  private static List<Catalog> where(List<Catalog> catalogs, Predicate<CatalogName> test) {
    return catalogs.stream().filter(catalog -> test.test(catalog.name())).toList();
  }

  private static List<EntryName> names(List<Catalog> catalogs, List<String> parts) {
    int last = parts.size() - 1;
    try {
      return last < 1
          ? List.of()
          : catalogs.stream()
              .map(
                  catalog ->
                      new EntryName(
                          new NamespaceName(catalog.name(), parts.subList(0, last)),
                          parts.get(last)))
              .toList();
    } catch (BadRequestException noTableHasSuchAName) {
      return List.of();
    }
  }
}
