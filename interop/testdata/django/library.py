"""A small Django REST Framework app: its settings, model and routes. It listens at the address in its argument."""
import sys

import django
from django.conf import settings

settings.configure(
    SECRET_KEY="only-for-tests",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    INSTALLED_APPS=["django.contrib.contenttypes", "django.contrib.auth", "rest_framework", "drf_spectacular"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "library.db"}},
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    USE_TZ=True,
    MEDIA_ROOT="media",
    MEDIA_URL="/media/",
    REST_FRAMEWORK={"DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema"},
)
django.setup()

# Django's own modules need the settings above.
from django.core.management import call_command
from django.db import connection, models
from django.urls import path
from django.views.static import serve
from drf_spectacular.views import SpectacularAPIView
from rest_framework import pagination, routers, serializers, viewsets


class Book(models.Model):
    title = models.CharField(max_length=100)
    state = models.CharField(max_length=10, blank=True, choices=[("lent", "Lent"), ("lost", "Lost")])
    price = models.DecimalField(max_digits=6, decimal_places=2)
    due = models.DateField(null=True, blank=True)
    homepage = models.URLField(blank=True)
    added = models.DateTimeField(auto_now_add=True)

    class Meta:
        app_label = "library"


class Scan(models.Model):
    book = models.ForeignKey(Book, on_delete=models.CASCADE)
    file = models.FileField()

    class Meta:
        app_label = "library"


class BookSerializer(serializers.ModelSerializer):
    class Meta:
        model = Book
        fields = "__all__"


class ScanSerializer(serializers.ModelSerializer):
    class Meta:
        model = Scan
        fields = "__all__"


class Books(viewsets.ModelViewSet):
    queryset = Book.objects.all()
    serializer_class = BookSerializer


class Scans(viewsets.ModelViewSet):
    queryset = Scan.objects.all()
    serializer_class = ScanSerializer


class ByNumber(pagination.PageNumberPagination):
    page_size = 3


class ByOffset(pagination.LimitOffsetPagination):
    default_limit = 3


class ByCursor(pagination.CursorPagination):
    page_size = 3
    ordering = "id"


def paged_books(style):
    class Paged(viewsets.ReadOnlyModelViewSet):
        queryset = Book.objects.filter(state="lent").order_by("id")
        serializer_class = BookSerializer
        pagination_class = style

    return Paged


router = routers.SimpleRouter()
router.register("numbered", paged_books(ByNumber), "numbered")
router.register("offset", paged_books(ByOffset), "offset")
router.register("cursor", paged_books(ByCursor), "cursor")
router.register("books", Books)
router.register("scans", Scans)
urlpatterns = router.urls + [
    path("schema/", SpectacularAPIView.as_view()),
    path("media/<path:path>", serve, {"document_root": settings.MEDIA_ROOT}),
]

with connection.schema_editor() as editor:
    editor.create_model(Book)
    editor.create_model(Scan)
call_command("runserver", sys.argv[1], "--noreload")
