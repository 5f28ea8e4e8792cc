package dev.tarn.server;

import dev.tarn.http.Route;
import dev.tarn.lineage.Lineage;
import dev.tarn.lineage.LineageRoutes;
import dev.tarn.lineage.Recorder;
import dev.tarn.profile.ProfileRoute;
import dev.tarn.profile.Profiles;
import dev.tarn.search.Indexer;
import dev.tarn.search.Search;
import dev.tarn.search.SearchRoute;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Builds search, profiles and lineage, and starts their background work. */
final class Discovery {
  private static final Duration INDEX_POLL = Duration.ofMillis(400);

  final Search search;
  final Lineage lineage;
  final Profiles profiles;
  private final Recorder recorder;

  Discovery(Operations tarn) {
    search = new Search(tarn.database, tarn.access, tarn.resolver);
    lineage = new Lineage(tarn.database, tarn.access, tarn.resolver, tarn.catalogs);
    recorder = new Recorder(tarn.database, tarn.access, tarn.resolver, tarn.catalogs);
    profiles =
        new Profiles(tarn.entries, tarn.metadataFiles, tarn.storage, tarn.jobs.pool("profile", 4));
    Indexer indexer = new Indexer(tarn.database, tarn.resolver, tarn.metadataFiles);
    indexer.register(tarn.queue);
    tarn.jobs.every(INDEX_POLL, "index-names", () -> tarn.log.follow("search", 1000, indexer));
    tarn.queue.every(BackgroundJobs.HOUSEKEEPING, "expire-lineage", recorder::expire);
  }

  List<Route> routes() {
    return Stream.of(
            new SearchRoute(search).routes(),
            new LineageRoutes(recorder, lineage).routes(),
            List.of(new ProfileRoute(profiles).route()))
        .flatMap(List::stream)
        .toList();
  }
}
