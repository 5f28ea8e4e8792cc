package dev.tarn.search;

import dev.tarn.access.Access;
import dev.tarn.access.Caller;
import dev.tarn.access.Permission;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.Resolver;
import dev.tarn.db.Database;
import dev.tarn.search.SearchDao.Candidate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.exceptions.BadRequestException;
import org.jspecify.annotations.Nullable;

/**
 * Finds tables, views and namespaces. The index filters by the caller's grants, so that hidden ones
 * take no room in a page. It lags a little, so each hit is checked again as it is now.
 */
public record Search(Database database, Access access, Resolver resolver) {
  public static final int DEFAULT_HITS = 50;
  public static final int MAX_HITS = 200;

  private static final int MAX_QUERY = 256;
  private static final int MAX_COLUMNS_SHOWN = 5;
  private static final List<Permission> REVEALING =
      List.of(Permission.TABLES_GET, Permission.NAMESPACES_GET);
  private static final Comparator<Hit> SHORTEST_FIRST =
      Comparator.comparingInt((Hit hit) -> hit.name().length())
          .thenComparing(Hit::dottedName)
          .thenComparing(hit -> hit.namespace().catalog().toString());

  public Hit.Results find(Caller caller, String query, @Nullable CatalogName catalog, int limit) {
    List<String> words = words(query);
    if (limit < 1 || limit > MAX_HITS) {
      throw new BadRequestException("Cannot show %d hits: the limit is 1 to %d.", limit, MAX_HITS);
    }
    List<String> within =
        catalog == null ? null : scopesOf(resolver.visibleCatalog(caller, catalog));
    List<String> granted = grantedTo(caller);
    List<Hit> hits = new ArrayList<>();
    Set<UUID> seen = new HashSet<>();
    for (Tier tier : Tier.values()) {
      int room = limit + 1 - hits.size();
      if (room > 0) {
        List<Candidate> found =
            database.query(
                sql -> SearchDao.matching(sql, tier.wanted(words), granted, within, seen, room));
        found.forEach(candidate -> seen.add(candidate.subject().id()));
        found.stream()
            .filter(
                candidate ->
                    access.allows(
                        caller, candidate.subject().resource(), candidate.subject().permission()))
            .flatMap(candidate -> hit(candidate, words).stream())
            .sorted(SHORTEST_FIRST)
            .forEach(hits::add);
      }
    }
    return new Hit.Results(hits.stream().limit(limit).toList(), hits.size() > limit);
  }

  private static List<String> words(String query) {
    List<String> words = query.length() > MAX_QUERY ? List.of() : Words.of(query);
    if (words.isEmpty()) {
      throw new BadRequestException(
          "Cannot search for that: give up to %d characters, with a letter or digit among them.",
          MAX_QUERY);
    }
    return words;
  }

  private static List<String> scopesOf(Catalog catalog) {
    return REVEALING.stream().map(permission -> Subject.scope(permission, catalog.id())).toList();
  }

  private @Nullable List<String> grantedTo(Caller caller) {
    return caller.isAdministrator()
        ? null
        : REVEALING.stream()
            .flatMap(
                permission ->
                    access.scopes(caller, permission).orElseThrow().stream()
                        .map(id -> Subject.scope(permission, id)))
            .toList();
  }

  private static Optional<Hit> hit(Candidate candidate, List<String> words) {
    Subject subject = candidate.subject();
    Details details = subject.hasOnlyAName() ? Details.NONE : candidate.details();
    String own = Words.phrase(subject.dottedName() + " " + details.description());
    List<String> elsewhere = words.stream().filter(word -> !own.contains(word)).distinct().toList();
    Set<String> unmatched = new HashSet<>(elsewhere);
    Map<Hit.Column, Integer> matches = new LinkedHashMap<>();
    for (Hit.Column column : elsewhere.isEmpty() ? List.<Hit.Column>of() : details.columns()) {
      String text = Words.phrase(column.name() + " " + column.description());
      if (elsewhere.stream().anyMatch(text::contains)) {
        unmatched.removeIf(text::contains);
        matches.put(column, (int) words.stream().filter(text::contains).count());
      }
    }
    List<Hit.Column> best =
        matches.entrySet().stream()
            .sorted(
                Map.Entry.<Hit.Column, Integer>comparingByValue()
                    .reversed()
                    .thenComparing(match -> match.getKey().name().length()))
            .limit(MAX_COLUMNS_SHOWN)
            .map(Map.Entry::getKey)
            .toList();
    return unmatched.isEmpty()
        ? Optional.of(
            new Hit(
                subject.type(),
                subject.namespace().name(),
                subject.name(),
                details.description(),
                best))
        : Optional.empty();
  }
}
