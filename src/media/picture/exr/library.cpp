#include "media/picture/exr/library.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <ImfChannelList.h>
#include <ImfDeepScanLineInputPart.h>
#include <ImfDeepScanLineOutputPart.h>
#include <ImfDeepTiledInputPart.h>
#include <ImfDeepTiledOutputPart.h>
#include <ImfFrameBuffer.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <ImfTiledInputPart.h>
#include <ImfTiledOutputPart.h>

using Imath::Box2i;

namespace
{

/* A part may have hundreds of channels, so only so many rows are held. No compression's block is higher. */
const int BAND_ROWS = 256;

class Input : public Imf::IStream
{
  public:
    Input(const uint8_t *bytes, size_t size)
        : Imf::IStream(""), file{const_cast<uint8_t *>(bytes), size, 0, 0, false}
    {
    }
    bool read(char *bytes, int count) override
    {
        if (memory_file_read(&file, bytes, count) != static_cast<size_t>(count))
            throw std::runtime_error("the file is cut short");
        return file.position < file.size;
    }
    uint64_t tellg() override
    {
        return file.position;
    }
    void seekg(uint64_t position) override
    {
        file.position = position;
    }

  private:
    MemoryFile file;
};

/* A failure stays in the MemoryFile. */
class Output : public Imf::OStream
{
  public:
    explicit Output(MemoryFile *to) : Imf::OStream(""), file(to)
    {
    }
    void write(const char *bytes, int count) override
    {
        memory_file_write(file, bytes, count);
    }
    uint64_t tellp() override
    {
        return file->position;
    }
    void seekp(uint64_t position) override
    {
        file->position = position;
    }

  private:
    MemoryFile *file;
};

template <typename Work> bool guarded(Error *error, Work work)
{
    try {
        work();
        return true;
    } catch (const std::bad_alloc &) {
        return FAIL_WITH(error, STATUS_NO_MEMORY, "out of memory");
    } catch (const std::exception &failure) {
        /* The library starts with a sentence on the file's name, which it does not know. */
        const char *cause = std::strstr(failure.what(), "\"\". ");
        return FAIL(error, "OpenEXR: %s", cause ? cause + 4 : failure.what());
    }
}

/* Some rows of a data window, with the channels of a list. */
class Band
{
  public:
    Band(const Imf::ChannelList &channels, const Box2i &rows) : window(rows)
    {
        for (auto each = channels.begin(); each != channels.end(); ++each) {
            const Imf::Channel &channel = each.channel();
            const size_t size = channel.type == Imf::HALF ? sizeof(half) : sizeof(float);
            const size_t row_bytes = size * (rows.size().x / channel.xSampling + 1);
            std::vector<char> &bytes = storage[each.name()];
            bytes.resize(row_bytes * (rows.size().y / channel.ySampling + 2));
            buffer.insert(each.name(), Imf::Slice::Make(channel.type, bytes.data(), rows, size, row_bytes,
                                                        channel.xSampling, channel.ySampling));
        }
    }

    static char *sample(const Imf::Slice &slice, int x, int y)
    {
        /* The slice's base lies outside its memory, so this is not done with pointers. */
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        return reinterpret_cast<char *>(reinterpret_cast<uintptr_t>(slice.base) + x * slice.xStride +
                                        y * slice.yStride);
    }

    static void store(const Imf::Slice &slice, int x, int y, float value)
    {
        const float most = HALF_MAX;
        if (slice.type == Imf::HALF)
            *reinterpret_cast<half *>(sample(slice, x, y)) =
                std::isfinite(value) ? std::min(std::max(value, -most), most) : value;
        else
            *reinterpret_cast<float *>(sample(slice, x, y)) = value;
    }

    /* Calls `visit` with each slice, place and plane's float that the band and the planes share. */
    template <typename Visit> void meet(const ExrPlanes &planes, const Box2i &display, Visit visit) const
    {
        for (int i = 0; i < planes.count; i++) {
            const Imf::Slice &slice = buffer[planes.channels[i]];
            for (int y = std::max(window.min.y, display.min.y); y <= std::min(window.max.y, display.max.y);
                 y++) {
                float *row = planes.planes[i] + (y - display.min.y) * planes.strides[i];
                for (int x = std::max(window.min.x, display.min.x);
                     x <= std::min(window.max.x, display.max.x); x++)
                    visit(slice, x, y, row[x - display.min.x]);
            }
        }
    }

    const Box2i &rows() const
    {
        return window;
    }
    const Imf::FrameBuffer &slices() const
    {
        return buffer;
    }

  private:
    Box2i window;
    Imf::FrameBuffer buffer;
    std::map<std::string, std::vector<char>> storage;
};

/* From the top, or from the bottom if the part is stored that way. */
std::vector<Box2i> bands_of(const Imf::Header &header)
{
    const Box2i &data = header.dataWindow();
    const int rows =
        header.hasTileDescription() ? static_cast<int>(header.tileDescription().ySize) : BAND_ROWS;
    std::vector<Box2i> bands;
    for (int y = data.min.y; y <= data.max.y; y += rows)
        bands.emplace_back(Imath::V2i(data.min.x, y),
                           Imath::V2i(data.max.x, std::min(y + rows - 1, data.max.y)));
    if (header.lineOrder() == Imf::DECREASING_Y)
        std::reverse(bands.begin(), bands.end());
    return bands;
}

/* With its dot. */
std::string prefix_of(const ExrPlanes &planes)
{
    const std::string name = planes.channels[0];
    return name.substr(0, name.size() - 1);
}

} // namespace

struct ExrFile {
    ExrFile(const uint8_t *bytes, size_t size)
        : stream(bytes, size), second_stream(bytes, size), parts(stream, 0, false)
    {
    }

    void read(const ExrPlanes &planes, const Band &band)
    {
        Imf::InputPart part(parts, planes.part);
        part.setFrameBuffer(band.slices());
        part.readPixels(band.rows().min.y, band.rows().max.y);
        if (planes.is_luma_chroma)
            read_luma_chroma(planes, band);
    }

    void read_luma_chroma(const ExrPlanes &planes, const Band &band)
    {
        const std::string prefix = prefix_of(planes);
        const Box2i &rows = band.rows();
        if (!converter)
            converter =
                std::make_unique<Imf::RgbaInputFile>(second_stream, prefix.substr(0, prefix.size() - 1), 0);
        std::vector<Imf::Rgba> row(rows.size().x + 1);
        converter->setFrameBuffer(row.data() - rows.min.x, 1, 0);
        const Imf::Slice &red = band.slices()[planes.channels[0]];
        const Imf::Slice &green = band.slices()[planes.channels[1]];
        const Imf::Slice &blue = band.slices()[planes.channels[2]];
        for (int y = rows.min.y; y <= rows.max.y; y++) {
            converter->readPixels(y);
            for (int x = rows.min.x; x <= rows.max.x; x++) {
                Band::store(red, x, y, row[x - rows.min.x].r);
                Band::store(green, x, y, row[x - rows.min.x].g);
                Band::store(blue, x, y, row[x - rows.min.x].b);
            }
        }
    }

    Imf::MultiPartInputFile &all_parts()
    {
        return parts;
    }
    int part_count() const
    {
        return parts.parts();
    }
    const Imf::Header &header(int part) const
    {
        return parts.header(part);
    }

  private:
    Input stream, second_stream;
    Imf::MultiPartInputFile parts;
    std::unique_ptr<Imf::RgbaInputFile> converter;
};

namespace
{

ExrWindow window_of(const Box2i &box)
{
    return {box.min.x, box.min.y, box.max.x, box.max.y};
}

bool has_type(const Imf::Header &header, const std::string &type)
{
    return header.hasType() && header.type() == type;
}

/* Byte for byte, without decoding. */
void copy_part(Imf::MultiPartInputFile &from, Imf::MultiPartOutputFile &to, int part)
{
    const Imf::Header &header = from.header(part);
    if (has_type(header, Imf::DEEPSCANLINE)) {
        Imf::DeepScanLineInputPart input(from, part);
        Imf::DeepScanLineOutputPart(to, part).copyPixels(input);
    } else if (has_type(header, Imf::DEEPTILE)) {
        Imf::DeepTiledInputPart input(from, part);
        Imf::DeepTiledOutputPart(to, part).copyPixels(input);
    } else if (has_type(header, Imf::TILEDIMAGE)) {
        Imf::TiledInputPart input(from, part);
        Imf::TiledOutputPart(to, part).copyPixels(input);
    } else {
        Imf::InputPart input(from, part);
        Imf::OutputPart(to, part).copyPixels(input);
    }
}

/* `source` may be null. */
void write_part(ExrFile *source, const ExrPlanes &planes, Imf::MultiPartOutputFile &to)
{
    const Imf::Header &header = to.header(planes.part);
    for (const Box2i &rows : bands_of(header)) {
        const Band band(header.channels(), rows);
        if (source)
            source->read(planes, band);
        band.meet(planes, header.displayWindow(), Band::store);
        if (header.hasTileDescription()) {
            Imf::TiledOutputPart part(to, planes.part);
            const int row = (rows.min.y - header.dataWindow().min.y) / static_cast<int>(part.tileYSize());
            part.setFrameBuffer(band.slices());
            part.writeTiles(0, part.numXTiles() - 1, row, row);
        } else {
            Imf::OutputPart part(to, planes.part);
            part.setFrameBuffer(band.slices());
            part.writePixels(rows.size().y + 1);
        }
    }
}

/* Luma and chroma become R, G and B, since chroma would lose more each time that it is subsampled. */
void replace_luma_chroma(Imf::Header &header, const ExrPlanes &planes)
{
    const std::string prefix = prefix_of(planes);
    Imf::ChannelList kept;
    for (auto each = header.channels().begin(); each != header.channels().end(); ++each)
        if (each.name() != prefix + "Y" && each.name() != prefix + "RY" && each.name() != prefix + "BY")
            kept.insert(each.name(), each.channel());
    for (int i = 0; i < 3; i++)
        kept.insert(planes.channels[i], Imf::Channel(Imf::HALF));
    header.channels() = kept;
    header.compression() = Imf::ZIP_COMPRESSION;
}

void apply_style(Imf::Header &header, const ExrPlanes &planes, ExrStyle style)
{
    if (style.compression >= 0)
        header.compression() = static_cast<Imf::Compression>(style.compression);
    for (int i = 0; style.is_half >= 0 && i < planes.count; i++)
        header.channels()[planes.channels[i]].type = style.is_half ? Imf::HALF : Imf::FLOAT;
}

Imf::Header header_like(const ExrFile *source, const ExrPlanes &planes, ExrStyle style)
{
    Imf::Header header = source->header(planes.part);
    if (planes.is_luma_chroma)
        replace_luma_chroma(header, planes);
    /* DWA loses more each time, which the other channels must not. */
    const bool is_dwa =
        header.compression() == Imf::DWAA_COMPRESSION || header.compression() == Imf::DWAB_COMPRESSION;
    if (is_dwa && exr_part(source, planes.part).channel_count > planes.count)
        header.compression() = Imf::ZIP_COMPRESSION;
    if (has_type(header, Imf::SCANLINEIMAGE))
        header.erase("tiles");
    if (header.hasTileDescription())
        header.tileDescription().mode = Imf::ONE_LEVEL;
    header.erase("chunkCount");
    apply_style(header, planes, style);
    return header;
}

} // namespace

ExrFile *exr_open(const uint8_t *bytes, size_t size, Error *error)
{
    ExrFile *file = nullptr;
    guarded(error, [&] { file = new ExrFile(bytes, size); });
    return file;
}

void exr_close(ExrFile *file)
{
    delete file;
}

int exr_part_count(const ExrFile *file)
{
    return file->part_count();
}

ExrPart exr_part(const ExrFile *file, int part)
{
    const Imf::Header &header = file->header(part);
    ExrPart facts = {};
    facts.name = header.hasName() ? header.name().c_str() : "";
    facts.data = window_of(header.dataWindow());
    facts.display = window_of(header.displayWindow());
    for (auto each = header.channels().begin(); each != header.channels().end(); ++each)
        facts.channel_count++;
    facts.aspect = header.pixelAspectRatio();
    facts.is_deep = header.hasType() && Imf::isDeepData(header.type());
    if (header.hasTileDescription()) {
        facts.tile_side = std::max(header.tileDescription().xSize, header.tileDescription().ySize);
        facts.has_levels = header.tileDescription().mode != Imf::ONE_LEVEL;
    }
    facts.has_remarks = Imf::hasOwner(header) || Imf::hasComments(header) || Imf::hasCapDate(header);
    facts.has_gamut = Imf::hasChromaticities(header);
    const Imf::Chromaticities gamut = facts.has_gamut ? Imf::chromaticities(header) : Imf::Chromaticities();
    const Imath::V2f points[] = {gamut.red, gamut.green, gamut.blue, gamut.white};
    for (int i = 0; i < 4; i++)
        facts.gamut[i] = {points[i].x, points[i].y};
    return facts;
}

ExrChannel exr_channel(const ExrFile *file, int part, int index)
{
    auto each = file->header(part).channels().begin();
    while (index--)
        ++each;
    const Imf::Channel &channel = each.channel();
    return {each.name(), channel.type == Imf::HALF, channel.type == Imf::UINT,
            channel.xSampling != 1 || channel.ySampling != 1};
}

bool exr_read(ExrFile *file, const ExrPlanes *planes, Error *error)
{
    return guarded(error, [&] {
        const Imf::Header &header = file->header(planes->part);
        Imf::ChannelList channels;
        for (int i = 0; i < planes->count; i++)
            channels.insert(planes->channels[i], Imf::Channel(Imf::FLOAT));
        for (const Box2i &rows : bands_of(header)) {
            const Band band(channels, rows);
            file->read(*planes, band);
            band.meet(*planes, header.displayWindow(),
                      [](const Imf::Slice &slice, int x, int y, float &value) {
                          value = *reinterpret_cast<float *>(Band::sample(slice, x, y));
                      });
        }
    });
}

bool exr_write_like(ExrFile *source, const ExrPlanes *planes, ExrStyle style, MemoryFile *to, Error *error)
{
    return guarded(error, [&] {
        const int count = source->part_count();
        std::vector<Imf::Header> headers;
        headers.reserve(count);
        for (int part = 0; part < count; part++)
            headers.push_back(part == planes->part ? header_like(source, *planes, style)
                                                   : source->header(part));
        Output stream(to);
        Imf::MultiPartOutputFile file(stream, headers.data(), count, true, 0);
        for (int part = 0; part < count; part++) {
            if (part == planes->part)
                write_part(source, *planes, file);
            else
                copy_part(source->all_parts(), file, part);
        }
    });
}

bool exr_write_new(const ExrPart *part, const ExrPlanes *planes, ExrStyle style, MemoryFile *to, Error *error)
{
    return guarded(error, [&] {
        Imf::Header header(static_cast<int>(part->display.right + 1),
                           static_cast<int>(part->display.bottom + 1), part->aspect);
        const auto point = [&](int i) { return Imath::V2f(part->gamut[i].x, part->gamut[i].y); };
        if (part->has_gamut)
            Imf::addChromaticities(header, Imf::Chromaticities(point(0), point(1), point(2), point(3)));
        header.setType(Imf::SCANLINEIMAGE);
        for (int i = 0; i < planes->count; i++)
            header.channels().insert(planes->channels[i], Imf::Channel(Imf::FLOAT));
        apply_style(header, *planes, style);
        Output stream(to);
        Imf::MultiPartOutputFile file(stream, &header, 1, false, 0);
        write_part(nullptr, *planes, file);
    });
}
