package dev.tarn.server;

import dev.tarn.access.identity.Sessions;
import dev.tarn.api.admin.ConsoleLinkRoute;
import dev.tarn.console.Browsing;
import dev.tarn.console.Console;
import dev.tarn.console.Cookies;
import dev.tarn.console.Places;
import dev.tarn.console.catalog.AccessPages;
import dev.tarn.console.catalog.CatalogList;
import dev.tarn.console.catalog.ConnectPage;
import dev.tarn.console.catalog.DroppedPage;
import dev.tarn.console.catalog.NamespacePages;
import dev.tarn.console.catalog.NewCatalogPage;
import dev.tarn.console.catalog.SettingsPage;
import dev.tarn.console.discovery.LineagePage;
import dev.tarn.console.discovery.ProfilePage;
import dev.tarn.console.discovery.SearchPage;
import dev.tarn.console.table.TablePages;
import dev.tarn.http.Route;
import dev.tarn.maintenance.check.StorageCheck;
import java.util.List;
import java.util.stream.Stream;

/** Builds the console. */
final class ConsoleSetup {
  private final Operations tarn;
  private final Discovery discovery;
  private final Sessions sessions;
  private final Cookies cookies;

  ConsoleSetup(Settings settings, Operations tarn, Discovery discovery) {
    this.tarn = tarn;
    this.discovery = discovery;
    this.sessions = new Sessions(tarn.database, tarn.access, tarn.authenticator, settings.signIn());
    this.cookies = new Cookies(settings.signIn().publicUrl());
    tarn.queue.every(BackgroundJobs.HOUSEKEEPING, "expire-sessions", sessions::deleteExpired);
  }

  List<Route> apiRoutes() {
    return List.of(new ConsoleLinkRoute(sessions).route());
  }

  List<Route> routes() {
    Places places = new Places(tarn.resolver, tarn.reader, tarn.access);
    Browsing browsing = new Browsing(tarn.reader);
    return new Console(sessions, cookies)
        .routes(
            Stream.of(
                    new CatalogList(places, tarn.catalogs).screens(),
                    new NamespacePages(places, tarn.reader, tarn.namespaces, tarn.inventory)
                        .screens(),
                    new AccessPages(places, tarn.policies, tarn.roles).screens(),
                    new TablePages(places, browsing, tarn.history, tarn.rollBacks, tarn.resolver)
                        .screens(),
                    List.of(
                        new NewCatalogPage(tarn.catalogs, tarn.federated).screen(),
                        new SettingsPage(
                                places,
                                tarn.catalogs,
                                new StorageCheck(tarn.resolver, tarn.storage),
                                tarn.federated,
                                tarn.refreshStatuses)
                            .screen(),
                        new ConnectPage(places, tarn.catalogs, cookies).screen(),
                        new DroppedPage(places, tarn.access, tarn.undrop).screen(),
                        new SearchPage(discovery.search).screen(),
                        new ProfilePage(places, discovery.profiles).screen(),
                        new LineagePage(places, discovery.lineage).screen()))
                .flatMap(List::stream)
                .toList());
  }
}
