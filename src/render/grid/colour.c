#include "colour.h"

#include "layup/base/array.h"

#include <limits.h>
#include <math.h>

enum { CUBE_START = 16, GREYS_START = 232, BLACK = 16, WHITE = 231 };

struct rgb {
    int red, green, blue;
};

static struct rgb split(uint32_t rgb)
{
    return (struct rgb){(int)(rgb >> 16 & 255), (int)(rgb >> 8 & 255), (int)(rgb & 255)};
}

uint32_t colour_rgb(int colour)
{
    static const uint32_t first[CUBE_START] = {
        0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5,
        0x7f7f7f, 0xff0000, 0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff};
    static const uint32_t levels[] = {0, 95, 135, 175, 215, 255};
    if (colour < CUBE_START)
        return first[MAX(colour, 0)];
    if (colour >= GREYS_START)
        return (uint32_t)(8 + 10 * (colour - GREYS_START)) * 0x010101;
    int cube = colour - CUBE_START;
    return levels[cube / 36] << 16 | levels[cube / 6 % 6] << 8 | levels[cube % 6];
}

static int squared_distance(struct rgb a, struct rgb b)
{
    int red = a.red - b.red, green = a.green - b.green, blue = a.blue - b.blue;
    return 3 * red * red + 4 * green * green + 2 * blue * blue;
}

static int brightness(struct rgb colour)
{
    return (30 * colour.red + 59 * colour.green + 11 * colour.blue) / 100;
}

static int nearest_between(struct rgb wanted, int darkest, int brightest)
{
    int best = BLACK, least = INT_MAX;
    for (int colour = CUBE_START; colour < 256; colour++) {
        struct rgb offered = split(colour_rgb(colour));
        int distance = squared_distance(wanted, offered);
        if (distance < least && brightness(offered) >= darkest &&
            brightness(offered) <= brightest) {
            least = distance;
            best = colour;
        }
    }
    return best;
}

int colour_nearest(uint32_t rgb)
{
    return nearest_between(split(rgb), 0, 255);
}

int colour_nearest_visible(uint32_t rgb)
{
    return nearest_between(split(rgb), 115, 215);
}

int colour_basic(int colour)
{
    struct rgb rgb = split(colour_rgb(colour));
    int most = MAX(rgb.red, MAX(rgb.green, rgb.blue));
    int least = MIN(rgb.red, MIN(rgb.green, rgb.blue));
    if (most == least)
        return 7;
    int middle = (most + least) / 2;
    return (rgb.red > middle) | (rgb.green > middle) << 1 | (rgb.blue > middle) << 2;
}

int colour_at_depth(int colour, enum colour_depth depth)
{
    if (depth == COLOURS_NONE)
        return DEFAULT_COLOUR;
    return depth == COLOURS_8 && colour >= 8 ? colour_basic(colour) : colour;
}

/* The nearest to a darkened colour would be a grey, so this steps through the cube itself. */
int colour_shade(int colour, int strength)
{
    enum { MUTED_SPREAD = 80, VIVID_SPREAD = 120 }; /* between the largest and least channel */
    struct rgb rgb = split(colour_rgb(colour));
    int least = MIN(rgb.red, MIN(rgb.green, rgb.blue));
    int spread = MAX(rgb.red, MAX(rgb.green, rgb.blue)) - least;
    if (spread <= 0)
        return GREYS_START + 5 + 3 * strength;
    int channels[] = {rgb.red, rgb.green, rgb.blue}, cube = 0, base = 1, steps = strength;

    /* One step cannot hold a hue such as orange or azure, whose green is halfway. */
    int middle = 100 * (rgb.green - least) / spread;
    if (spread < MUTED_SPREAD) { /* it gets lighter, but no louder than it is */
        base = strength;
        steps = 1;
    } else if (strength == 1 && spread >= VIVID_SPREAD && middle > 35 && middle < 65) {
        base = 0;
        steps = 2;
    }
    for (size_t i = 0; i < COUNT_OF(channels); i++)
        cube = 6 * cube + base + (5 * (channels[i] - least) * steps + 2 * spread) / (5 * spread);
    return CUBE_START + cube;
}

int colour_distance(int a, int b)
{
    return (int)sqrt(squared_distance(split(colour_rgb(a)), split(colour_rgb(b))));
}

struct style style_on(int background, enum colour_depth depth)
{
    if (depth == COLOURS_NONE || background == DEFAULT_COLOUR)
        return PLAIN_STYLE;
    bool is_bright = brightness(split(colour_rgb(background))) >= 112;
    if (depth == COLOURS_8)
        return (struct style){is_bright ? 0 : 7, background, 0};
    return (struct style){is_bright ? BLACK : WHITE, background, 0};
}
