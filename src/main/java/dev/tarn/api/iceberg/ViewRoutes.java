package dev.tarn.api.iceberg;

import static dev.tarn.api.iceberg.EntryRoutes.VIEW;
import static dev.tarn.http.Route.NAMESPACE;
import static dev.tarn.http.Route.action;
import static dev.tarn.http.Route.get;
import static dev.tarn.http.Route.post;

import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.catalog.NamespaceName;
import dev.tarn.http.Reply;
import dev.tarn.http.Request;
import dev.tarn.http.Route;
import dev.tarn.read.CatalogReader;
import dev.tarn.read.Loaded;
import dev.tarn.table.Entries;
import dev.tarn.table.LoadedMetadata;
import dev.tarn.table.commit.Registrations;
import dev.tarn.table.commit.ViewCommits;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.rest.requests.CreateViewRequest;
import org.apache.iceberg.rest.requests.CreateViewRequestParser;
import org.apache.iceberg.rest.requests.RegisterViewRequest;
import org.apache.iceberg.rest.requests.RegisterViewRequestParser;
import org.apache.iceberg.rest.requests.UpdateTableRequest;

/** Iceberg's view routes. */
public record ViewRoutes(
    CatalogReader reader, Entries entries, ViewCommits commits, Registrations registrations) {
  public List<Route> routes() {
    return List.of(
        post(NAMESPACE + "/views", this::create).replayedBy(this::again),
        post(NAMESPACE + "/register-view", this::register).replayedBy(this::again),
        get(VIEW, this::load),
        post(VIEW, this::commit).replayedBy(this::again),
        action(
            "DELETE",
            VIEW,
            request ->
                entries.drop(request.caller(), Kind.VIEW, EntryName.from(request, Kind.VIEW))));
  }

  private Reply load(Request request) {
    Read read = Read.of(request, reader);
    Loaded view =
        read.reader()
            .load(request.caller(), Kind.VIEW, read.entry(Kind.VIEW), Loaded.Options.PLAIN);
    return MetadataReplies.loadedView(request, view);
  }

  private Reply create(Request request) {
    CreateViewRequest body = request.body(CreateViewRequestParser::fromJson);
    return describe(
        commits.create(
            request.caller(), new EntryName(NamespaceName.from(request), body.name()), body));
  }

  private Reply register(Request request) {
    RegisterViewRequest body = request.body(RegisterViewRequestParser::fromJson);
    EntryName name = new EntryName(NamespaceName.from(request), body.name());
    return describe(
        registrations.register(request.caller(), Kind.VIEW, name, body.metadataLocation(), false));
  }

  private Reply commit(Request request) {
    UpdateTableRequest body = request.body(IcebergBodies::update);
    return describe(
        commits.commit(
            request.caller(),
            EntryName.from(request, Kind.VIEW),
            body.requirements(),
            body.updates()));
  }

  private Reply again(Request request, String id) {
    return describe(
        entries.loadAgain(request.caller(), CatalogName.from(request), UUID.fromString(id)));
  }

  private static Reply describe(LoadedMetadata view) {
    return MetadataReplies.view(view.file());
  }
}
