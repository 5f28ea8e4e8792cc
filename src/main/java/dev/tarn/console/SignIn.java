package dev.tarn.console;

import com.google.common.base.Splitter;
import dev.tarn.access.identity.BrowserKey;
import dev.tarn.access.identity.OidcLogin;
import dev.tarn.access.identity.Sessions;
import dev.tarn.api.admin.ConsoleLinkRoute;
import dev.tarn.http.Reply;
import dev.tarn.http.Request;
import dev.tarn.http.Route;
import dev.tarn.http.Visit;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The pages that start and end a session: by a secret, by a one-time link, or at the OIDC issuer.
 */
final class SignIn {
  private static final String TO_ISSUER = Paths.SIGN_IN + "/oidc";
  private static final String FROM_ISSUER = "/console/callback";

  /** Browsers drop a cookie of over 4,096 bytes. */
  private static final int MAX_KEPT_TARGET = 2000;

  private final Sessions sessions;
  private final Cookies cookies;
  private final Optional<OidcLogin> oidc;

  SignIn(Sessions sessions, Cookies cookies) {
    this.sessions = sessions;
    this.cookies = cookies;
    this.oidc =
        Optional.ofNullable(sessions.settings().consoleClient())
            .map(client -> new OidcLogin(client, sessions));
  }

  List<Route> routes() {
    Stream<Route> own =
        Stream.of(
            Route.get(Paths.SIGN_IN, request -> form(request, null)),
            Route.post(Paths.SIGN_IN, orForm(this::bySecret)),
            // Opening a link uses nothing up and signs nobody in: chat programs open links, and
            // strangers send them.
            Route.get(
                ConsoleLinkRoute.PAGE,
                orForm(
                    request ->
                        page(request, "link", sessions.ownerOf(link(request)).member(), null))),
            Route.post(ConsoleLinkRoute.PAGE, orForm(this::byLink)),
            Route.post(Paths.SIGN_OUT, this::signOut).with(Route.Trait.ANY_REGION));
    Stream<Route> issuers =
        oidc.stream()
            .flatMap(
                login ->
                    Stream.of(
                        Route.get(TO_ISSUER, orForm(request -> leave(login, request))),
                        Route.get(FROM_ISSUER, orForm(request -> comeBack(login, request)))));
    return Stream.concat(own, issuers)
        .map(route -> route.with(Route.Trait.NEEDS_NO_TOKEN))
        .toList();
  }

  private Reply bySecret(Request request) {
    cookies.requireOwnForm(request);
    return enter(request, sessions.start(request.form().apply("secret")), next(request));
  }

  private Reply byLink(Request request) {
    cookies.requireOwnForm(request);
    return enter(request, sessions.redeem(link(request)), Paths.HOME);
  }

  private Reply leave(OidcLogin login, Request request) {
    BrowserKey attempt = BrowserKey.random();
    String next = Paths.encode(next(request));
    return cookies.write(
        request.visit(),
        Html.redirect(login.begin(attempt, callback(request))),
        Cookies.ATTEMPT,
        attempt.text() + ":" + (next.length() > MAX_KEPT_TARGET ? "" : next));
  }

  private Reply comeBack(OidcLogin login, Request request) {
    List<String> kept =
        Splitter.on(':')
            .limit(2)
            .splitToList(cookies.read(request.visit(), Cookies.ATTEMPT).orElse(""));
    // Without its cookie, no state can match.
    BrowserKey attempt = BrowserKey.parse(kept.get(0)).orElseGet(BrowserKey::random);
    String next = Paths.local(Request.decode(kept.get(kept.size() - 1)));
    return enter(
        request,
        login.finish(attempt, callback(request), name -> request.query(name).orElse("")),
        next);
  }

  /** A session always gets a new key, so that one planted before the sign-in is worth nothing. */
  private Reply enter(Request request, BrowserKey session, String next) {
    cookies.key(request.visit()).ifPresent(sessions::end);
    return cookies.write(request.visit(), Html.redirect(next), Cookies.SESSION, session.text());
  }

  private Reply signOut(Request request) {
    sessions.end(cookies.requireOwnForm(request));
    return cookies.write(request.visit(), Html.redirect(Paths.SIGN_IN), Cookies.SESSION, "");
  }

  private Function<Request, Reply> orForm(Function<Request, Reply> handler) {
    return request -> {
      try {
        return handler.apply(request);
      } catch (RuntimeException failure) {
        return form(request, Console.problem(request.visit(), failure));
      }
    };
  }

  private Reply form(Request request, @Nullable Problem problem) {
    String query = "?next=" + Paths.encode(next(request));
    Link issuer =
        oidc.map(
                login ->
                    new Link(
                        login.issuer().replaceFirst("^https?://([^/]*).*", "$1"),
                        TO_ISSUER + query))
            .orElse(null);
    return page(request, "sign-in", new SignInForm(Paths.SIGN_IN + query, issuer), problem);
  }

  private Reply page(Request request, String template, Object model, @Nullable Problem problem) {
    Visit visit = request.visit();
    Optional<BrowserKey> held = cookies.key(visit);
    BrowserKey key = held.orElseGet(BrowserKey::random);
    Reply page =
        Html.page(
            new View(
                Place.titled("Sign in"),
                visit.path(),
                "",
                Cookies.csrf(key),
                name -> "",
                "",
                problem),
            template,
            model);
    // Another site's POST comes without the cookie; setting one then would sign its target out.
    return held.isPresent() || visit.isForeignPost()
        ? page
        : cookies.write(visit, page, Cookies.SESSION, key.text());
  }

  private String callback(Request request) {
    return cookies.origin(request.visit()) + FROM_ISSUER;
  }

  private static String next(Request request) {
    return Paths.local(request.query("next").orElse(""));
  }

  private static BrowserKey link(Request request) {
    return BrowserKey.parse(request.query("code").orElse("").strip())
        .orElseThrow(
            () -> Sessions.badLink("This link is cut short. Copy all of it, or for a new one"));
  }
}
